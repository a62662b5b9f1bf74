import { type PersonRow, useAction, useOperation } from "@/api";
import { Badge, Button, Confirm, Loaded, Menu, Panel, showDialog } from "@/kit";
import { RoleChange, TokenDialog } from "./personDialogs";

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function People() {
  const roles = useOperation("roles", {}).data?.map((role) => role.name) ?? [];
  const add = () => showDialog((close) => <TokenDialog roles={roles} onClose={close} />);
  const action = (
    <Button disabled={roles.length === 0} onClick={add}>
      Add person
    </Button>
  );
  return (
    <Panel title="People" actions={action}>
      <Loaded query={useOperation("people", {})}>
        {(people) =>
          people.length === 0 ? (
            <p className="muted">
              A person has a role and a token, with which their assistant calls <code>tablekeep serve</code>.
              They install nothing.
            </p>
          ) : (
            people.map((person) => <Person key={person.name} person={person} roles={roles} />)
          )
        }
      </Loaded>
    </Panel>
  );
}

function Person({ person, roles }: { person: PersonRow; roles: string[] }) {
  const { name, role, expired, expires_at } = person;
  const items = [
    {
      label: "Change role…",
      run: () => showDialog((close) => <RoleChange person={person} roles={roles} onClose={close} />),
    },
    {
      label: "New token…",
      run: () => showDialog((close) => <TokenDialog person={person} roles={roles} onClose={close} />),
    },
    {
      label: "Withdraw and remove…",
      danger: true,
      run: () => showDialog((close) => <Remove name={name} onClose={close} />),
    },
  ];
  return (
    <div className="row">
      <strong className="truncate">{name}</strong>
      <span className="grow muted truncate">{role}</span>
      {expired ? (
        <Badge tone="warning">Token expired</Badge>
      ) : (
        expires_at && <span className="muted">Until {days.format(new Date(expires_at))}</span>
      )}
      <Menu label={`Actions for ${name}`} items={items} />
    </div>
  );
}

function Remove({ name, onClose }: { name: string; onClose: () => void }) {
  const remove = useAction("remove_person", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title={`Remove ${name}?`}
      label="Remove person"
      action={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    >
      <p>This withdraws their token, and erases their own glossary and candidates. Their table notes stay.</p>
    </Confirm>
  );
}
