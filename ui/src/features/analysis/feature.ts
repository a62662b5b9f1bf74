import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  databaseTabs: [
    {
      id: "analyses",
      title: "Analyses",
      order: 40,
      adminOnly: true,
      component: deferred(() => import("./PastRuns")),
    },
  ],
} satisfies Feature;
