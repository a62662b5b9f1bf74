import { useState } from "react";
import { type SecretInput, useAction } from "@/api";
import { Checkbox, counted, Dialog, SelectField, toast } from "@/kit";
import { PlaceFields } from "./PlaceFields";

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
      <PlaceFields
        hint="The role's cards, notes and history go there with the glossary, and stay up to date."
        saveAs={`${role}.tablekeep`}
        place={to}
        onPlace={setTo}
        password={password}
        onPassword={setPassword}
      />
      {(replace || taken) && <Checkbox label="Replace what is there" value={replace} onChange={setReplace} />}
    </Dialog>
  );
}
