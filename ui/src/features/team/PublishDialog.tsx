import { useState } from "react";
import { type SecretInput, useAction } from "@/api";
import { Checkbox, counted, Dialog, FileField, SecretField, SelectField, toast } from "@/kit";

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
  const taken = publish.error?.remedy?.includes("--replace") ? publish.error : null;
  return (
    <Dialog
      title="Publish for a role"
      submit={{
        label: "Publish",
        run: () => publish.mutate({ role, to, password, replace }),
        busy: publish.isPending,
      }}
      error={
        taken ? { ...taken, remedy: "Choose another place, or tick Replace what is there." } : publish.error
      }
      onClose={onClose}
    >
      <SelectField
        label="Role"
        value={role}
        onChange={setRole}
        choices={roles.map((name) => [name, name] as const)}
      />
      <FileField
        label="File or URL"
        required
        placeholder="postgres://you@host/team"
        hint="The role's cards, notes and history go there with the glossary, and stay up to date."
        value={to}
        onChange={setTo}
        saveAs={`${role}.tablekeep`}
      />
      {to.includes("://") && <SecretField label="Password" value={password} onChange={setPassword} />}
      {(replace || taken) && <Checkbox label="Replace what is there" value={replace} onChange={setReplace} />}
    </Dialog>
  );
}
