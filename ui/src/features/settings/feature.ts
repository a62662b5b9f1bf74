import { Settings } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  screens: [
    {
      id: "settings",
      title: "Settings",
      icon: Settings,
      order: 100,
      component: lazy(() => import("./SettingsScreen")),
    },
  ],
  settings: [{ id: "background", order: 20, adminOnly: true, component: lazy(() => import("./Background")) }],
} satisfies Feature;
