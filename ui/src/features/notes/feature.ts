import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  tableSections: [{ id: "notes", order: 10, component: lazy(() => import("./Notes")) }],
} satisfies Feature;
