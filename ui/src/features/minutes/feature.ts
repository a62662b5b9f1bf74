import { NotebookPen } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  screens: [
    {
      id: "minutes",
      title: "Minutes",
      icon: NotebookPen,
      order: 40,
      component: lazy(() => import("./MinutesScreen")),
    },
  ],
} satisfies Feature;
