import type { TableProps } from "@/app/feature";
import { byGravity, countImpacts, withOwner } from "@/features/database/impacts";
import { counted, Notice } from "@/kit";

const MOST_LISTED = 20;

export default function TableImpacts({ detail: { row } }: TableProps) {
  return byGravity(row.impacts).map(({ verb, tone, own }) => (
    <Notice key={verb} tone={tone} title={`${verb} ${countImpacts(own)}.`}>
      <ul>
        {own.slice(0, MOST_LISTED).map((impact) => (
          <li key={`${impact.kind} ${impact.name}`}>
            {withOwner(impact)}: {impact.reason}
          </li>
        ))}
        {own.length > MOST_LISTED && <li>And {counted(own.length - MOST_LISTED, "other")}.</li>}
      </ul>
    </Notice>
  ));
}
