import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  settings: [{ id: "workspace", order: 90, component: lazy(() => import("./WorkspacePanel")) }],
} satisfies Feature;
