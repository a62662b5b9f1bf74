import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  settings: [{ id: "workspace", order: 90, component: deferred(() => import("./WorkspacePanel")) }],
} satisfies Feature;
