import { useState } from "react";
import { type PublicationRow, type SecretInput, useAction } from "@/api";
import { counted, Dialog, SelectField, toast, useReplacing } from "@/kit";
import { PlaceFields } from "./PlaceFields";

/** Stands for a role in the publication that a server follows. */
const SERVER = "/server";

export const audience = (role: string) => (role === SERVER ? "the server" : role);

export function PublishDialog(props: { roles: string[]; again?: PublicationRow; onClose: () => void }) {
  const { roles, again, onClose } = props;
  const [role, setRole] = useState(again?.role ?? roles[0] ?? "");
  const [to, setTo] = useState(again?.to ?? "");
  const [password, setPassword] = useState<SecretInput>({ kind: again ? "keep" : "none" });
  const publish = useAction("publish", {
    inlineError: true,
    stopsOnLeaving: true,
    onDone: ({ tables }) => {
      onClose();
      toast(`Published ${counted(tables, "table")} for ${audience(role)}.`);
    },
  });
  const { replace, error, choice } = useReplacing(to, publish.error);
  return (
    <Dialog
      title="Publish for a role"
      submit={{
        label: "Publish",
        run: () => publish.mutate({ role, to, password, replace }),
        busy: publish.isPending,
      }}
      error={error}
      onClose={onClose}
    >
      <SelectField
        label="Role"
        value={role}
        onChange={setRole}
        choices={[
          ...roles.map((name) => [name, name] as const),
          [SERVER, "Every role and person, for a server"],
        ]}
      />
      <PlaceFields
        hint={
          role === SERVER
            ? "Every role's cards go there, with the people and their tokens' hashes. Let only the server read it, and only you write it."
            : "The role's cards, notes and history go there with the glossary, and stay up to date."
        }
        saveAs={`${role.replace("/", "")}.tablekeep`}
        place={to}
        onPlace={setTo}
        password={password}
        onPassword={setPassword}
      />
      {choice}
    </Dialog>
  );
}
