import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";
import { Suggestions } from "./Suggestions";

export default {
  databaseBanners: [{ id: "deprecation", order: 35, adminOnly: true, component: Suggestions }],
  tableSections: [{ id: "deprecation", order: 5, component: deferred(() => import("./Deprecated")) }],
} satisfies Feature;
