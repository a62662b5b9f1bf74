import { useState } from "react";
import { type CardColumn, type ColumnEdit, useAction } from "@/api";
import type { TableProps } from "@/app/feature";
import { type Choices, Dialog, FieldRow, Notice, qualified, SelectField, TextArea, toast } from "@/kit";

const HINT = "What you write outranks the model's words, and survives reanalysis.";

export function DescribeTable({ connection, detail, onClose }: TableProps & { onClose: () => void }) {
  const meaning = detail.view?.card.meaning;
  const [text, setText] = useState(detail.edits.description ?? meaning ?? "");
  const save = useAction("describe_table", { inlineError: true, onDone: onClose });
  const run = () =>
    save.mutate({
      connection: connection.name,
      table: detail.row.id,
      description: text === meaning ? null : text,
    });
  return (
    <Dialog
      title={`Describe ${qualified(detail.row)}`}
      width={540}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Save", busy: save.isPending, run }}
    >
      <TextArea label="Description" hint={HINT} rows={5} value={text} onChange={setText} />
    </Dialog>
  );
}

const flagChoices: Choices<boolean | null> = [
  [null, "Let analysis decide"],
  [true, "Yes"],
  [false, "No"],
];

export function EditColumn({
  connection,
  detail,
  column,
  onClose,
}: TableProps & { column: CardColumn; onClose: () => void }) {
  const stored = detail.edits.columns[column.name];
  const [edit, setEdit] = useState<ColumnEdit>({
    personal: null,
    code: null,
    ...stored,
    description: stored?.description ?? column.meaning,
  });
  const save = useAction("edit_column", {
    inlineError: true,
    onDone: ({ needs_analysis }) => {
      onClose();
      if (needs_analysis)
        toast(`Saved. Reanalyze the table to read the values of ${column.name}.`, { tone: "accent" });
    },
  });
  function run() {
    const description = edit.description === column.meaning ? null : edit.description;
    save.mutate({
      connection: connection.name,
      table: detail.row.id,
      column: column.name,
      edit: { ...edit, description },
    });
  }
  const isPersonal = column.withheld === "personal";
  const { filters = [], snapshot } = detail.view?.facts ?? {};
  const marking = [...filters.map((filter) => filter.column), snapshot?.date, ...(snapshot?.balances ?? [])];
  const { marks_rows: marksRows = null, ...otherEdits } = edit;
  return (
    <Dialog
      title={`Edit ${column.name}`}
      width={540}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Save", busy: save.isPending, run }}
    >
      <TextArea
        label="Description"
        hint={HINT}
        value={edit.description ?? ""}
        onChange={(description) => setEdit({ ...edit, description })}
      />
      <FieldRow>
        <SelectField
          label="Personal or secret"
          hint="Its values are never stored, and are masked for a model."
          choices={flagChoices}
          value={edit.personal}
          onChange={(personal) => setEdit({ ...edit, personal })}
        />
        <SelectField
          label="Code column"
          hint="A new value marks the table Schema changed."
          choices={flagChoices}
          value={edit.code}
          onChange={(code) => setEdit({ ...edit, code })}
        />
      </FieldRow>
      {(marking.includes(column.name) || stored?.marks_rows !== undefined) && (
        <SelectField
          label="Marks which rows count"
          hint="Choose No if the card is wrong about its deleted rows, versions or snapshot."
          choices={flagChoices.filter(([flag]) => flag !== true)}
          value={marksRows}
          onChange={(flag) => setEdit(flag === null ? otherEdits : { ...edit, marks_rows: flag })}
        />
      )}
      {edit.personal === true && !isPersonal && (
        <Notice tone="warning">Saving erases this column's stored values.</Notice>
      )}
      {edit.personal === false && isPersonal && (
        <Notice tone="warning">This column's values will be stored, and shown to a model.</Notice>
      )}
    </Dialog>
  );
}
