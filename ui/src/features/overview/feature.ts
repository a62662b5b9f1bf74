import { Gauge } from "lucide-react";
import type { Feature } from "@/app/feature";
import { HOME } from "@/app/route";
import { OverviewScreen } from "./OverviewScreen";

export default {
  screens: [{ id: HOME, title: "Overview", icon: Gauge, order: 0, component: OverviewScreen }],
} satisfies Feature;
