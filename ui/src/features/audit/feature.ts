import { ScrollText } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  screens: [
    {
      id: "audit",
      title: "Audit log",
      icon: ScrollText,
      order: 50,
      adminOnly: true,
      component: lazy(() => import("./AuditScreen")),
    },
  ],
} satisfies Feature;
