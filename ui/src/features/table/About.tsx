import { Pencil } from "lucide-react";
import type { TableProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import { Button, Notice, Section, showDialog } from "@/kit";
import { DescribeTable } from "./editDialogs";

export default function About({ connection, detail }: TableProps) {
  const card = detail.view?.card;
  const description = detail.edits.description ?? card?.meaning;
  const edit = useIsAdministrator() && (
    <Button
      variant="link"
      icon={Pencil}
      onClick={() =>
        showDialog((close) => <DescribeTable connection={connection} detail={detail} onClose={close} />)
      }
    >
      Edit description
    </Button>
  );
  const codes = card?.code_table;
  return (
    <Section title="About" actions={edit}>
      {description && <p className="prose">{description}</p>}
      {card?.comment && (
        <p className="prose">
          <span className="muted">Comment:</span> {card.comment}
        </p>
      )}
      {!description && !card?.comment && <p className="muted">No description yet.</p>}
      {codes && (
        <p className="muted">
          A code table: <code>{codes.label}</code> labels <code>{codes.code}</code>
          {codes.group && (
            <>
              , in groups by <code>{codes.group}</code>
            </>
          )}
          .
        </p>
      )}
      {card && card.search_words.length > 0 && (
        <p className="muted small">Also found by: {card.search_words.join(", ")}</p>
      )}
      {card?.structure_only && (
        <Notice title="Structure only.">No rows were read. {card.structure_only}</Notice>
      )}
      {card?.row_security && (
        <Notice title="Row-level security applies.">Rows may be filtered for this account.</Notice>
      )}
    </Section>
  );
}
