import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  databaseTabs: [
    { id: "changes", title: "Changes", order: 20, component: deferred(() => import("./Timeline")) },
  ],
} satisfies Feature;
