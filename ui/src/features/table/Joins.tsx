import { ArrowLeft, ArrowRight } from "lucide-react";
import type { Join } from "@/api";
import type { TableProps } from "@/app/feature";
import { openTable } from "@/app/route";
import { Badge, Button, Count, qualified, Section } from "@/kit";

export default function Joins({ connection, detail: { view } }: TableProps) {
  if (!view) return null;
  const list = (title: string, joins: Join[], outward: boolean) =>
    joins.length > 0 && (
      <Section title={title} aside={<Count value={joins.length} />}>
        <ul className="stack tight">
          {joins.map((join) => (
            <JoinLine key={JSON.stringify(join)} connection={connection.name} join={join} outward={outward} />
          ))}
        </ul>
      </Section>
    );
  return (
    <>
      {list("Joins", view.joins, true)}
      {list("Referenced by", view.referenced_by, false)}
    </>
  );
}

function JoinLine({ connection, join, outward }: { connection: string; join: Join; outward: boolean }) {
  const [own, other, theirs] = outward
    ? [join.columns, join.target, join.target_columns]
    : [join.target_columns, join.table, join.columns];
  const Arrow = outward ? ArrowRight : ArrowLeft;
  const group = join.labels?.group;
  return (
    <li className="row">
      <div className="join row wrap grow">
        <code>{own.join(", ")}</code>
        <Arrow className="muted" />
        <Button variant="link" onClick={() => openTable(connection, other)}>
          {qualified(other)}
        </Button>
        <code className="muted">
          {theirs.join(", ")}
          {group && ` where ${group[0]} = ${group[1]}`}
        </code>
      </div>
      <Badge
        tone={join.declared ? "neutral" : "accent"}
        title={join.declared ? "A foreign key" : "From names and values"}
      >
        {join.declared ? "Declared" : "Inferred"}
      </Badge>
    </li>
  );
}
