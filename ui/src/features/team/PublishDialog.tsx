import { save } from "@tauri-apps/plugin-dialog";
import { useState } from "react";
import { type SecretInput, useAction } from "@/api";
import { Button, Checkbox, counted, Dialog, SecretField, SelectField, TextField, toast } from "@/kit";

export function PublishDialog({ roles, onClose }: { roles: string[]; onClose: () => void }) {
  const [role, setRole] = useState(roles[0] ?? "");
  const [to, setTo] = useState("");
  const [password, setPassword] = useState<SecretInput>({ kind: "none" });
  const [replace, setReplace] = useState(false);
  const publish = useAction("publish", {
    inlineError: true,
    onDone: ({ tables }) => {
      onClose();
      toast(`Published ${counted(tables, "table")} for ${role}.`);
    },
  });
  const choose = async () => setTo((await save({ defaultPath: `${role}.tablekeep` })) ?? to);
  return (
    <Dialog
      title="Publish for a role"
      submit={{
        label: "Publish",
        run: () => publish.mutate({ role, to, password, replace }),
        busy: publish.isPending,
      }}
      error={publish.error}
      onClose={onClose}
    >
      <SelectField
        label="Role"
        value={role}
        onChange={setRole}
        choices={roles.map((name) => [name, name] as const)}
      />
      <TextField
        label="File or URL"
        required
        placeholder="postgres://you@host/team"
        hint="The role's cards, notes and history go there with the glossary, and stay up to date."
        value={to}
        onChange={setTo}
        action={<Button onClick={choose}>Choose…</Button>}
      />
      {to.includes("://") && <SecretField label="Password" value={password} onChange={setPassword} />}
      {(replace || publish.error?.remedy?.includes("--replace")) && (
        <Checkbox label="Replace what is there" value={replace} onChange={setReplace} />
      )}
    </Dialog>
  );
}
