import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  settings: [{ id: "mcp", order: 40, component: lazy(() => import("./McpPanel")) }],
} satisfies Feature;
