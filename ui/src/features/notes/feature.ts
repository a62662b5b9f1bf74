import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  tableSections: [{ id: "notes", order: 70, component: lazy(() => import("./Notes")) }],
} satisfies Feature;
