import { TriangleAlert, Unlink } from "lucide-react";
import type { TermRow } from "@/api";
import { Badge } from "@/kit";
import { missedLinks } from "./entry";

/** `brief` is for a list, whose rows have room for one mark. */
export function Marks({ row, brief }: { row: TermRow; brief?: boolean }) {
  const lacksTable = missedLinks(row).length > 0;
  if (brief && lacksTable && row.missing_columns.length + row.problems.length > 0) {
    return (
      <Badge tone="danger" icon={TriangleAlert}>
        table and formula
      </Badge>
    );
  }
  return (
    <>
      {lacksTable && (
        <Badge tone="warning" icon={Unlink}>
          linked table unavailable
        </Badge>
      )}
      {row.missing_columns.length > 0 && (
        <Badge tone="danger" icon={TriangleAlert} title={row.missing_columns.join(", ")}>
          formula column missing
        </Badge>
      )}
      {row.missing_columns.length === 0 && row.problems.length > 0 && (
        <Badge tone="danger" icon={TriangleAlert} title={row.problems.join(" ")}>
          formula problem
        </Badge>
      )}
      {row.doubts.length > 0 && !(brief && (lacksTable || row.problems.length > 0)) && (
        <Badge tone="warning" icon={TriangleAlert} title={row.doubts.join(" ")}>
          needs review
        </Badge>
      )}
    </>
  );
}
