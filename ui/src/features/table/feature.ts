import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  tableSections: [
    { id: "change", order: 10, component: lazy(() => import("./ChangeDiff")) },
    { id: "about", order: 20, component: lazy(() => import("./About")) },
    { id: "columns", order: 50, component: lazy(() => import("./Columns")) },
    { id: "joins", order: 60, component: lazy(() => import("./Joins")) },
  ],
} satisfies Feature;
