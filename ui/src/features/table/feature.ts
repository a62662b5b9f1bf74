import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  databaseTabs: [
    {
      id: "personal",
      title: "Personal columns",
      order: 25,
      adminOnly: true,
      component: deferred(() => import("./PersonalColumns")),
    },
  ],
  tableSections: [
    { id: "change", order: 10, component: deferred(() => import("./ChangeDiff")) },
    { id: "about", order: 20, component: deferred(() => import("./About")) },
    { id: "rows", order: 25, component: deferred(() => import("./Rows")) },
    { id: "columns", order: 50, component: deferred(() => import("./Columns")) },
    { id: "joins", order: 60, component: deferred(() => import("./Joins")) },
  ],
} satisfies Feature;
