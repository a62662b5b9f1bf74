import { ScrollText } from "lucide-react";
import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  screens: [
    {
      id: "audit",
      title: "Audit log",
      icon: ScrollText,
      order: 50,
      adminOnly: true,
      component: deferred(() => import("./AuditScreen")),
    },
  ],
} satisfies Feature;
