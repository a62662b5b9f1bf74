import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  tableSections: [{ id: "notes", order: 70, component: deferred(() => import("./Notes")) }],
} satisfies Feature;
