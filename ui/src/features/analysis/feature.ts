import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  databaseTabs: [
    {
      id: "analyses",
      title: "Analyses",
      order: 40,
      adminOnly: true,
      component: lazy(() => import("./PastRuns")),
    },
  ],
} satisfies Feature;
