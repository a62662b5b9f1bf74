import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  settings: [{ id: "model", order: 10, component: deferred(() => import("./ModelPanel")) }],
} satisfies Feature;
