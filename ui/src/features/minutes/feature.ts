import { NotebookPen } from "lucide-react";
import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  screens: [
    {
      id: "minutes",
      title: "Minutes",
      icon: NotebookPen,
      order: 40,
      component: deferred(() => import("./MinutesScreen")),
    },
  ],
} satisfies Feature;
