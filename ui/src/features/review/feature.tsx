import { ListChecks } from "lucide-react";
import type { Feature } from "@/app/feature";
import { Count, deferred } from "@/kit";
import { useWaiting } from "./useWaiting";

function Waiting() {
  const { organization, personal, questions } = useWaiting();
  return <Count value={organization + personal + questions} of="waiting" tone="accent" />;
}

export default {
  screens: [
    {
      id: "review",
      title: "Review",
      icon: ListChecks,
      order: 30,
      badge: Waiting,
      component: deferred(() => import("./ReviewScreen")),
    },
  ],
} satisfies Feature;
