import { useState } from "react";
import { type IssuedToken, type PersonRow, useAction } from "@/api";
import {
  Button,
  type Choices,
  CodeBlock,
  Dialog,
  formatDuration,
  Modal,
  SelectField,
  TextField,
} from "@/kit";

const DAY = 86_400;
const lifetimes: Choices<number | null> = [
  [null, "Until it is withdrawn"],
  [7 * DAY, "7 days"],
  [30 * DAY, "30 days"],
  [90 * DAY, "90 days"],
  [365 * DAY, "1 year"],
];

function lifetimesWith(present: number | null): Choices<number | null> {
  const isListed = present === null || lifetimes.some(([seconds]) => seconds === present);
  return isListed ? lifetimes : [...lifetimes, [present, formatDuration(present)]];
}

interface Props {
  roles: string[];
  onClose: () => void;
}

function RoleField(props: { roles: string[]; value: string; onChange: (role: string) => void }) {
  const { roles, ...field } = props;
  return <SelectField label="Role" choices={roles.map((name) => [name, name] as const)} {...field} />;
}

/** Adds a person, or replaces the token of the one given. */
export function TokenDialog({ person, roles, onClose }: Props & { person?: PersonRow }) {
  const present = person?.lifetime_seconds ?? null;
  const [name, setName] = useState(person?.name ?? "");
  const [role, setRole] = useState(roles[0] ?? "");
  const [seconds, setSeconds] = useState(present);
  const add = useAction("add_person", { inlineError: true });
  const renew = useAction("renew_person", { inlineError: true });
  const { data, error, isPending } = person ? renew : add;
  if (data) return <Token issued={data} onClose={onClose} />;
  return (
    <Dialog
      title={person ? `New token for ${name}` : "Add a person"}
      submit={{
        label: "Create token",
        run: () => (person ? renew.mutate({ name, seconds }) : add.mutate({ name, role, seconds })),
        busy: isPending,
      }}
      error={error}
      onClose={onClose}
    >
      {person ? (
        <p>Their present token stops working. Their glossary stays.</p>
      ) : (
        <>
          <TextField label="Name" required value={name} onChange={setName} />
          <RoleField roles={roles} value={role} onChange={setRole} />
        </>
      )}
      <SelectField
        label="The token lasts"
        value={seconds}
        onChange={setSeconds}
        choices={lifetimesWith(present)}
      />
    </Dialog>
  );
}

/** Not a plain dialog, which a click beside it would close. */
function Token({ issued, onClose }: { issued: IssuedToken; onClose: () => void }) {
  const title = `Token for ${issued.name}`;
  return (
    <Modal title={title} onClose={onClose}>
      <h2 className="dialog-title">{title}</h2>
      <div className="dialog-body stack">
        <p>Copy it now. It is not stored, and cannot be shown again.</p>
        <CodeBlock text={issued.token} />
        <p className="muted">{issued.login_notice}</p>
      </div>
      <div className="dialog-footer row">
        <span className="grow" />
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Modal>
  );
}

export function RoleChange({
  person: { name, role: present },
  roles,
  onClose,
}: Props & { person: PersonRow }) {
  const [role, setRole] = useState(present);
  const change = useAction("set_person_role", { inlineError: true, onDone: onClose });
  return (
    <Dialog
      title={`Role of ${name}`}
      submit={{ label: "Save", run: () => change.mutate({ name, role }), busy: change.isPending }}
      error={change.error}
      onClose={onClose}
    >
      <RoleField roles={roles} value={role} onChange={setRole} />
    </Dialog>
  );
}
