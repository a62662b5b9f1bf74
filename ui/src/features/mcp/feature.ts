import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  settings: [{ id: "mcp", order: 40, component: deferred(() => import("./McpPanel")) }],
} satisfies Feature;
