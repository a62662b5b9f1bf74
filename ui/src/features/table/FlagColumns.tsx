import { Lock } from "lucide-react";
import { useState } from "react";
import { type LiveColumn, useAction, useOperation } from "@/api";
import type { TableProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import { Button, Checkbox, createFilter, Dialog, Loaded, qualified, SearchBox, showDialog } from "@/kit";

export const WORTH_A_FILTER = 15;

function addedColumns({ row }: TableProps["detail"]): LiveColumn[] {
  return row.changes.flatMap((change) =>
    change.kind === "column_added" ? { name: change.column, data_type: change.data_type } : [],
  );
}

/** For the columns that no analysis has read yet: all of them without a card, otherwise the added ones. */
export function FlagColumns(props: TableProps) {
  const administrator = useIsAdministrator();
  if (!administrator || (props.detail.view && addedColumns(props.detail).length === 0)) return null;
  return (
    <Button
      variant="link"
      icon={Lock}
      onClick={() => showDialog((close) => <FlagDialog {...props} onClose={close} />)}
    >
      Flag personal columns
    </Button>
  );
}

function FlagDialog({ connection, detail, onClose }: TableProps & { onClose: () => void }) {
  const place = { connection: connection.name, table: detail.row.id };
  const live = useOperation("live_columns", detail.view ? null : place, { once: true });
  const [typed, setTyped] = useState("");
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const stored = new Map(Object.entries(detail.edits.columns));
  const save = useAction("edit_column", { inlineError: true });
  async function saveEach() {
    for (const [column, ticked] of ticks) {
      const edit = { description: null, code: null, ...stored.get(column), personal: ticked || null };
      await save.mutateAsync({ ...place, column, edit });
    }
  }
  // The dialog stays open on a failure, and shows it.
  const run = () => saveEach().then(onClose, () => {});
  return (
    <Dialog
      title={`Personal columns of ${qualified(detail.row)}`}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Save", run, busy: save.isPending, disabled: ticks.size === 0 }}
    >
      <p className="muted">
        The values of a ticked column are never stored, and are masked for a model. Analysis still withholds
        any other column that looks personal.
      </p>
      <Loaded query={detail.view ? { ...live, data: addedColumns(detail) } : live}>
        {(columns) => (
          <>
            {columns.length > WORTH_A_FILTER && (
              <SearchBox label="Filter columns" value={typed} onChange={setTyped} />
            )}
            <ul className="stack tight">
              {createFilter(
                columns,
                ({ name }) => name,
              )(typed).map(({ name, data_type }) => (
                <li key={name} className="flag-column row">
                  <Checkbox
                    label={name}
                    value={ticks.get(name) ?? stored.get(name)?.personal === true}
                    onChange={(ticked) => setTicks(new Map(ticks).set(name, ticked))}
                  />
                  <code className="muted truncate">{data_type}</code>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
