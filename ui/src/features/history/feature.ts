import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  databaseTabs: [{ id: "changes", title: "Changes", order: 20, component: lazy(() => import("./Timeline")) }],
} satisfies Feature;
