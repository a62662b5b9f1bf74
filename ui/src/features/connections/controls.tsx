import { CirclePause, CirclePlay, Pencil, Trash2, Unplug } from "lucide-react";
import { useAction } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Ago, Button, Confirm, counted, Menu, Notice, Remedy, showDialog, toast } from "@/kit";
import { showConnectionForm } from "./dialogs";

export function ConnectionMenu({ connection }: DatabaseProps) {
  const { name, enabled } = connection;
  const turn = useAction("switch_connection");
  return (
    <Menu
      label="Connection actions"
      items={[
        { label: "Edit connection…", icon: Pencil, run: () => showConnectionForm(connection) },
        {
          label: enabled ? "Turn off" : "Turn on",
          icon: enabled ? CirclePause : CirclePlay,
          run: () => turn.mutate({ name, enabled: !enabled }),
        },
        "separator",
        {
          label: "Remove connection…",
          icon: Trash2,
          danger: true,
          run: () => showDialog((close) => <RemoveConnection connection={connection} onClose={close} />),
        },
      ]}
    />
  );
}

function RemoveConnection({
  connection: { name, counts },
  onClose,
}: DatabaseProps & { onClose: () => void }) {
  const remove = useAction("remove_connection", {
    inlineError: true,
    onDone: () => {
      onClose();
      toast(`Removed ${name}.`);
    },
  });
  return (
    <Confirm
      title={`Remove ${name}?`}
      label="Remove connection"
      action={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    >
      <p>
        This permanently erases the cards, descriptions, flags, notes and change history of its{" "}
        {counted(counts.total, "table")}, the answers that drew on them, and its saved password. The database
        itself is not touched.
      </p>
      <p className="muted">To keep all of that and only stop using it, turn the connection off.</p>
    </Confirm>
  );
}

/** Says why what is on screen may be behind the database. */
export function ConnectionNotice({ connection }: DatabaseProps) {
  const { name, enabled, unverified, verified_at } = connection;
  const turn = useAction("switch_connection");
  if (!enabled) {
    const turnOn = (
      <Button busy={turn.isPending} onClick={() => turn.mutate({ name, enabled: true })}>
        Turn on
      </Button>
    );
    return (
      <Notice icon={CirclePause} title="This connection is off." actions={turnOn}>
        It is not checked, and offers nothing to a model.
      </Notice>
    );
  }
  if (!unverified) return null;
  const edit = <Button onClick={() => showConnectionForm(connection)}>Edit connection</Button>;
  if (unverified.code === "partly_listed") {
    return (
      <Notice tone="warning" icon={Unplug} title="Not every catalog could be verified." actions={edit}>
        {unverified.message} <Remedy text={unverified.remedy} /> Its tables stay as they were, and the others
        are checked.
      </Notice>
    );
  }
  return (
    <Notice tone="warning" icon={Unplug} title="The table list could not be verified." actions={edit}>
      {unverified.message} <Remedy text={unverified.remedy} />{" "}
      {verified_at && (
        <>
          No state has changed since it was last verified, <Ago at={verified_at} />.
        </>
      )}
    </Notice>
  );
}
