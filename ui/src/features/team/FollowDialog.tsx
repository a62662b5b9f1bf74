import { useState } from "react";
import { type SecretInput, useAction } from "@/api";
import { navigate } from "@/app/route";
import { counted, Dialog, FileField, SecretField, TextField, toast } from "@/kit";

export default function FollowDialog({ onClose }: { onClose: () => void }) {
  const [from, setFrom] = useState("");
  const [role, setRole] = useState("");
  const [password, setPassword] = useState<SecretInput>({ kind: "none" });
  const follow = useAction("follow", {
    inlineError: true,
    onDone: ({ role, tables }) => {
      onClose();
      navigate({});
      toast(`Following ${role}: ${counted(tables, "table")}.`);
    },
  });
  const run = () => follow.mutate({ from, role: role.trim() || null, password });
  return (
    <Dialog
      title="Follow a publication"
      submit={{ label: "Follow", run, busy: follow.isPending }}
      error={follow.error}
      onClose={onClose}
    >
      <FileField
        label="File or URL"
        required
        placeholder="postgres://you@host/team"
        hint="You get a full copy that works offline. Your conversations and your own glossary stay on this machine."
        value={from}
        onChange={setFrom}
      />
      {from.includes("://") && (
        <>
          <SecretField label="Password" value={password} onChange={setPassword} />
          <TextField label="Role" hint="Only if your login has several." value={role} onChange={setRole} />
        </>
      )}
    </Dialog>
  );
}
