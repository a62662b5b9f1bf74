import { BookCheck, StickyNote, Trash2 } from "lucide-react";
import { useState } from "react";
import { type RecentNote, useAction, useOperation } from "@/api";
import { openTable } from "@/app/route";
import {
  Ago,
  Button,
  Dialog,
  Empty,
  Loaded,
  qualified,
  Scroller,
  SelectField,
  showDialog,
  TextArea,
  toast,
} from "@/kit";
import { Remove } from "./Notes";

export function RecentNotes() {
  return (
    <Loaded query={useOperation("recent_notes", {})}>
      {(notes) =>
        notes.length === 0 ? (
          <Empty icon={StickyNote} title="No card has a note">
            Anyone can add one, and so can a model when someone mentions a fact.
          </Empty>
        ) : (
          <Scroller label="Recent notes" className="page stack">
            <p className="muted">
              Notes reach models without approval. Remove a false one, or make a true one a description.
            </p>
            {notes.map((note) => (
              <Item key={note.id} note={note} />
            ))}
          </Scroller>
        )
      }
    </Loaded>
  );
}

function Item({ note }: { note: RecentNote }) {
  const place = { connection: note.connection, table: note.table_id };
  return (
    <div className="panel stack">
      <p className="prose">{note.text}</p>
      <div className="row wrap">
        <Button variant="link" onClick={() => openTable(note.connection, note)}>
          {note.connection}/{qualified(note)}
        </Button>
        <span className="grow muted small">
          {note.author} · <Ago at={note.at} />
        </span>
        <Button
          icon={BookCheck}
          onClick={() => showDialog((close) => <Describe note={note} onClose={close} />)}
        >
          Make it a description
        </Button>
        <Button
          icon={Trash2}
          onClick={() => showDialog((close) => <Remove place={place} note={note} onClose={close} />)}
        >
          Remove
        </Button>
      </div>
    </div>
  );
}

function Describe({ note, onClose }: { note: RecentNote; onClose: () => void }) {
  const [text, setText] = useState(note.text);
  const [column, setColumn] = useState<string | null>(null);
  const view = useOperation("table_detail", { connection: note.connection, table: note.table_id }).data?.view;
  const describe = useAction("describe_with_note", {
    inlineError: true,
    onDone: () => {
      onClose();
      toast("Made the note a description.");
    },
  });
  const columns = view?.card.columns ?? [];
  const own = (column === null ? view?.edits : view?.edits.columns[column])?.description;
  const written = (column === null ? view?.card : columns.find(({ name }) => name === column))?.meaning;
  return (
    <Dialog
      title="Make the note a description"
      onClose={onClose}
      error={describe.error}
      submit={{
        label: "Save description",
        busy: describe.isPending,
        run: () => describe.mutate({ id: note.id, column, text }),
      }}
    >
      <SelectField<string | null>
        label="Of"
        choices={[
          [null, `The table ${qualified(note)}`],
          ...columns.map(({ name }): [string, string] => [name, `The column ${name}`]),
        ]}
        value={column}
        onChange={setColumn}
      />
      <TextArea
        label="Description"
        hint={
          own ? `It is added after: ${own}` : written && `It takes the place of the model's words: ${written}`
        }
        value={text}
        onChange={setText}
      />
    </Dialog>
  );
}
