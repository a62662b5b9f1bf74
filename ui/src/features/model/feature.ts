import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  settings: [{ id: "model", order: 10, component: lazy(() => import("./ModelPanel")) }],
} satisfies Feature;
