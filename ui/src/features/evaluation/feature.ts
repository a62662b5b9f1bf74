import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";

export default {
  questionViews: [
    {
      id: "evaluation",
      title: "Evaluation",
      order: 10,
      component: deferred(() => import("./EvaluationView")),
    },
  ],
} satisfies Feature;
