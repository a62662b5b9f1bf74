import { Archive } from "lucide-react";
import { useAction } from "@/api";
import type { TableProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import { Button, Notice, qualified } from "@/kit";
import { showDeprecate } from "./DeprecateDialog";

export default function Deprecated({ connection, detail: { row } }: TableProps) {
  const save = useAction("deprecate");
  const administrator = useIsAdministrator();
  if (!row.deprecated) return null;
  const actions = administrator && (
    <>
      <Button onClick={() => showDeprecate(connection.name, row)}>Change…</Button>
      <Button
        busy={save.isPending}
        onClick={() => save.mutate({ connection: connection.name, table: row.id, deprecated: false })}
      >
        Take back
      </Button>
    </>
  );
  return (
    <Notice tone="warning" icon={Archive} title="Deprecated." actions={actions}>
      {row.use_instead ? `Use ${qualified(row.use_instead)} instead.` : "A query on it gets a warning."}
    </Notice>
  );
}
