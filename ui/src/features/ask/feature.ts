import { MessageSquare } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  screens: [
    { id: "ask", title: "Ask", icon: MessageSquare, order: 10, component: lazy(() => import("./AskScreen")) },
  ],
} satisfies Feature;
