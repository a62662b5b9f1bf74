import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Note, useAction, useOperation } from "@/api";
import type { TableProps } from "@/app/feature";
import { Ago, Button, Confirm, Count, Dialog, IconButton, Section, showDialog, TextArea } from "@/kit";

interface Place {
  connection: string;
  table: number;
}

/** A followed file goes one way. */
export const useIsShared = () => useOperation("following", {}).data?.in_database !== false;

export default function Notes({ connection, detail }: TableProps) {
  const notes = detail.view?.notes;
  const place = { connection: connection.name, table: detail.row.id };
  const local = useOperation("local_notes", place).data;
  if (!notes) return null;
  const edit = (note?: Note) => showDialog((close) => <Edit place={place} note={note} onClose={close} />);
  const remove = (note: Note) => showDialog((close) => <Remove place={place} note={note} onClose={close} />);
  return (
    <Section
      title="Notes"
      aside={<Count value={notes.length} />}
      actions={
        <Button variant="link" icon={Plus} onClick={() => edit()}>
          Add note
        </Button>
      }
    >
      {notes.length === 0 && (
        <p className="muted">None yet. Anyone can add a hint for the model to verify.</p>
      )}
      {notes.map((note) => (
        <div key={note.id} className="row">
          <div className="grow">
            <p className="prose">{note.text}</p>
            <p className="muted small">
              {note.author} · <Ago at={note.at} />
              {local?.includes(note.id) && " · only on this machine"}
            </p>
          </div>
          <IconButton label="Edit note" icon={Pencil} onClick={() => edit(note)} />
          <IconButton label="Remove note" icon={Trash2} onClick={() => remove(note)} />
        </div>
      ))}
    </Section>
  );
}

function Edit({ place, note, onClose }: { place: Place; note?: Note; onClose: () => void }) {
  const [text, setText] = useState(note?.text ?? "");
  const isShared = useIsShared();
  const save = useAction("put_note", { inlineError: true, onDone: onClose });
  return (
    <Dialog
      title={note ? "Edit note" : "Add note"}
      onClose={onClose}
      error={save.error}
      submit={{
        label: "Save",
        busy: save.isPending,
        run: () => save.mutate({ ...place, id: note?.id, text }),
      }}
    >
      <TextArea
        label="Note"
        hint={isShared ? "Everyone who can use this table sees it." : "It stays on this machine."}
        value={text}
        onChange={setText}
      />
    </Dialog>
  );
}

export function Remove({ place, note, onClose }: { place: Place; note: Note; onClose: () => void }) {
  const isShared = useIsShared();
  const action = useAction("remove_note", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title={isShared ? "Remove this note for everyone?" : "Remove this note from this machine?"}
      label="Remove"
      action={action}
      onConfirm={() => action.mutate({ ...place, id: note.id })}
      onClose={onClose}
    >
      <p className="prose">{note.text}</p>
    </Confirm>
  );
}
