import { useState } from "react";
import { type PublicationRow, useAction, useLastingAction, useOperation } from "@/api";
import { Ago, Button, Checkbox, Confirm, counted, ErrorNotice, Loaded, Panel, showDialog } from "@/kit";
import { audience, PublishDialog } from "./PublishDialog";
import { ReadersDialog } from "./ReadersDialog";

export function Publications() {
  const roles = useOperation("roles", {}).data?.map((role) => role.name) ?? [];
  const publish = (again?: PublicationRow) =>
    showDialog((close) => <PublishDialog roles={roles} again={again} onClose={close} />);
  const action = (
    <Button variant="primary" disabled={roles.length === 0} onClick={() => publish()}>
      Publish…
    </Button>
  );
  return (
    <Panel title="Publications" actions={action}>
      <Loaded query={useOperation("publications", {}, { polled: true })}>
        {(rows) =>
          rows.length === 0 ? (
            <p className="muted">
              Publish a role to a file for a few people, or to your team's PostgreSQL database for many.
            </p>
          ) : (
            rows.map((row) => <Publication key={row.id} row={row} onPublish={() => publish(row)} />)
          )
        }
      </Loaded>
    </Panel>
  );
}

function Publication({ row, onPublish }: { row: PublicationRow; onPublish: () => void }) {
  const sync = useLastingAction("sync_team", "");
  const retry = row.paused ? (
    <Button onClick={onPublish}>Publish again…</Button>
  ) : (
    <Button busy={sync.isPending} onClick={() => sync.mutate({})} onStop={sync.stop}>
      Try again
    </Button>
  );
  return (
    <div className="stack tight">
      <div className="row">
        <div className="grow">
          <strong>{audience(row.role)}</strong>{" "}
          <span className="muted">
            {counted(row.tables, "table")}, {row.problem && "last "}published <Ago at={row.published_at} />
          </span>
          <p className="muted truncate">{row.to}</p>
        </div>
        {row.in_database && (
          <Button onClick={() => showDialog((close) => <ReadersDialog row={row} onClose={close} />)}>
            Logins…
          </Button>
        )}
        <Button onClick={() => showDialog((close) => <Unpublish row={row} onClose={close} />)}>Stop…</Button>
      </div>
      <ErrorNotice error={row.problem} actions={retry} />
    </div>
  );
}

function Unpublish({ row, onClose }: { row: PublicationRow; onClose: () => void }) {
  const [withdraw, setWithdraw] = useState(true);
  const stop = useAction("unpublish", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title={`Stop publishing for ${audience(row.role)}?`}
      label="Stop publishing"
      action={stop}
      onConfirm={() => stop.mutate({ id: row.id, withdraw })}
      onClose={onClose}
    >
      {row.in_database ? (
        <Checkbox
          label="Remove it from the database"
          hint="Its followers lose their copies."
          value={withdraw}
          onChange={setWithdraw}
        />
      ) : (
        <p>The file stays where it is, and is no longer updated.</p>
      )}
    </Confirm>
  );
}
