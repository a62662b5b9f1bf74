import { useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { navigate } from "@/app/route";
import { Button, counted, Notice } from "@/kit";

export default function Attention({ connection }: DatabaseProps) {
  const counts = useOperation("terms_needing_attention", { connection: connection.name }).data;
  if (!counts?.total || !connection.enabled) return null;
  return (
    <Notice
      tone="warning"
      title={`${counted(counts.total, "glossary term needs", "glossary terms need")} attention.`}
      actions={
        <Button onClick={() => navigate({ screen: "glossary", item: "attention" })}>Show terms</Button>
      }
    >
      {counts.column_missing > 0 && `Formula column missing: ${counts.column_missing}. `}
      {counts.link_unavailable > 0 && `Linked table unavailable: ${counts.link_unavailable}. `}
      {counts.to_review > 0 && `Formula to review: ${counts.to_review}.`}
    </Notice>
  );
}
