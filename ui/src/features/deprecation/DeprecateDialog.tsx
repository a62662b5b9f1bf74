import { useState } from "react";
import { type TableRow, useAction, useOperation } from "@/api";
import { TableField } from "@/features/table/TableField";
import { Dialog, qualified, showDialog } from "@/kit";

export function showDeprecate(connection: string, table: TableRow) {
  showDialog((close) => <DeprecateDialog connection={connection} table={table} onClose={close} />);
}

function DeprecateDialog({
  connection,
  table,
  onClose,
}: {
  connection: string;
  table: TableRow;
  onClose: () => void;
}) {
  const [other, setOther] = useState(table.use_instead ? qualified(table.use_instead) : "");
  const tables = useOperation("tables", { connection }).data ?? [];
  const save = useAction("deprecate", { inlineError: true, onDone: onClose });
  const run = () =>
    save.mutate({ connection, table: table.id, deprecated: true, use_instead: other || null });
  return (
    <Dialog
      title={`Deprecate ${qualified(table)}`}
      width={540}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Deprecate", busy: save.isPending, run }}
    >
      <p>It stays usable, but ranks last in search, and a query on it gets a warning.</p>
      <TableField
        label="Use instead"
        hint="Optional. It is named only to those who can use it."
        tables={tables.filter((row) => row.id !== table.id && row.state !== "unavailable")}
        value={other}
        onChange={setOther}
      />
    </Dialog>
  );
}
