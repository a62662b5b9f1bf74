import { MessageSquare } from "lucide-react";
import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  screens: [
    {
      id: "ask",
      title: "Ask",
      icon: MessageSquare,
      order: 10,
      component: deferred(() => import("./AskScreen")),
    },
  ],
} satisfies Feature;
