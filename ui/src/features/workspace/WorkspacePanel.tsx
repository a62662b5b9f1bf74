import { open, save } from "@tauri-apps/plugin-dialog";
import { useAction, useOperation } from "@/api";
import { Button, Confirm, Panel, reloadAndToast, showDialog, toast } from "@/kit";
import { ApplyDialog } from "./ApplyDialog";
import { Diagnoses } from "./Diagnoses";
import { ExportDialog } from "./ExportDialog";

const filters = [{ name: "Tablekeep backup", extensions: ["zip"] }];

export default function WorkspacePanel() {
  const folder = useOperation("workspace_folder", {});
  const isAdministrator = !useOperation("following", {}).data;
  const doctor = useAction("doctor");
  const backup = useAction("backup", { onDone: (_, { file }) => toast(`Wrote ${file}.`) });

  async function chooseBackup() {
    const file = await save({
      defaultPath: `tablekeep-${new Date().toISOString().slice(0, 10)}.zip`,
      filters,
    });
    if (file) backup.mutate({ file });
  }

  async function chooseRestore() {
    const file = await open({ filters });
    if (file) showDialog((onClose) => <RestoreDialog file={file} onClose={onClose} />);
  }

  return (
    <Panel title="Workspace">
      <p className="muted">
        Everything is stored in <code>{folder.data}</code>, except passwords and keys. A backup holds cards,
        glossaries and conversations, and a later cleanup does not reach it.
      </p>
      <div className="row">
        <Button busy={backup.isPending} onClick={chooseBackup}>
          Back up…
        </Button>
        <Button onClick={chooseRestore}>Restore…</Button>
        <Button busy={doctor.isPending} onClick={() => doctor.mutate({})}>
          Check my setup
        </Button>
      </div>
      {doctor.data && <Diagnoses diagnoses={doctor.data} />}
      {isAdministrator && (
        <>
          <p className="muted">
            What people decided can be kept as YAML files, to review in git: terms, verified questions,
            descriptions, flags, joins, deprecations and roles.
          </p>
          <div className="row">
            <Button onClick={() => showDialog((onClose) => <ExportDialog onClose={onClose} />)}>
              Export files…
            </Button>
            <Button onClick={() => showDialog((onClose) => <ApplyDialog onClose={onClose} />)}>
              Apply files…
            </Button>
          </div>
        </>
      )}
    </Panel>
  );
}

function RestoreDialog({ file, onClose }: { file: string; onClose: () => void }) {
  const restore = useAction("restore", {
    inlineError: true,
    onDone: () => reloadAndToast(`Restored ${file}.`),
  });
  return (
    <Confirm
      title="Restore this backup?"
      label="Replace everything"
      action={restore}
      onConfirm={() => restore.mutate({ file })}
      onClose={onClose}
    >
      <p>
        Every connection, card, glossary entry and conversation in this workspace is replaced by those in{" "}
        <code>{file}</code>.
      </p>
    </Confirm>
  );
}
