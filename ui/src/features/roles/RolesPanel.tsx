import { type Role, useAction, useOperation } from "@/api";
import { Badge, Button, Confirm, Loaded, Panel, showDialog } from "@/kit";
import { patternsOf, RoleDialog } from "./RoleDialog";

const edit = (role?: Role) => showDialog((close) => <RoleDialog stored={role} onClose={close} />);

export function RolesPanel() {
  const logins = useOperation("role_logins", {}).data ?? [];
  return (
    <Panel title="Roles" actions={<Button onClick={() => edit()}>Add role</Button>}>
      <Loaded query={useOperation("roles", {})}>
        {(roles) =>
          roles.length === 0 ? (
            <p className="muted">
              A role names a set of tables. To a role, a table outside it does not exist.
            </p>
          ) : (
            roles.map((role) => (
              <div key={role.name} className="row">
                <strong>{role.name}</strong>
                <span className="grow muted truncate">{patternsOf(role).join(", ")}</span>
                {logins.some((login) => login.role === role.name) && <Badge>Own login</Badge>}
                {role.show_names && <Badge>Names shown</Badge>}
                <Button onClick={() => edit(role)}>Edit…</Button>
                <Button onClick={() => showDialog((close) => <Remove name={role.name} onClose={close} />)}>
                  Remove…
                </Button>
              </div>
            ))
          )
        }
      </Loaded>
    </Panel>
  );
}

function Remove({ name, onClose }: { name: string; onClose: () => void }) {
  const remove = useAction("remove_role", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title={`Remove ${name}?`}
      label="Remove role"
      action={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    >
      <p>This deletes the role's patterns and forgets its logins. Its tables and cards stay.</p>
    </Confirm>
  );
}
