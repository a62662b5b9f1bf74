import { useOperation } from "@/api";
import type { DatabaseProps, Feature } from "@/app/feature";
import { Count, deferred } from "@/kit";

function InDoubt({ connection }: DatabaseProps) {
  const count = useOperation("questions_in_doubt", { connection: connection.name }).data;
  return <Count value={count} of="need attention" tone="warning" />;
}

export default {
  databaseTabs: [
    {
      id: "questions",
      title: "Verified questions",
      order: 25,
      badge: InDoubt,
      component: deferred(() => import("./QuestionsTab")),
    },
  ],
} satisfies Feature;
