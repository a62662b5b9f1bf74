import { Settings } from "lucide-react";
import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  screens: [
    {
      id: "settings",
      title: "Settings",
      icon: Settings,
      order: 100,
      component: deferred(() => import("./SettingsScreen")),
    },
  ],
  settings: [
    { id: "background", order: 20, adminOnly: true, component: deferred(() => import("./Background")) },
  ],
} satisfies Feature;
