import { useOperation } from "@/api";
import type { DatabaseProps, Feature } from "@/app/feature";
import { Badge, deferred } from "@/kit";

function Stale({ connection }: DatabaseProps) {
  return (
    useOperation("summary", { connection: connection.name }).data?.stale && (
      <Badge tone="warning">Stale</Badge>
    )
  );
}

export default {
  databaseTabs: [
    {
      id: "summary",
      title: "Summary",
      order: 30,
      badge: Stale,
      component: deferred(() => import("./SummaryTab")),
    },
  ],
} satisfies Feature;
