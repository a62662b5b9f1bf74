import { useState } from "react";
import { type SecretInput, useAction } from "@/api";
import { navigate } from "@/app/route";
import { counted, Dialog, TextField, toast } from "@/kit";
import { isUrl, PlaceFields } from "./PlaceFields";

export default function FollowDialog({ onClose }: { onClose: () => void }) {
  const [from, setFrom] = useState("");
  const [role, setRole] = useState("");
  const [password, setPassword] = useState<SecretInput>({ kind: "none" });
  const follow = useAction("follow", {
    inlineError: true,
    stopsOnLeaving: true,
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
      <PlaceFields
        hint="You get a full copy that works offline. Your conversations and your own glossary stay on this machine."
        place={from}
        onPlace={setFrom}
        password={password}
        onPassword={setPassword}
      />
      {isUrl(from) && (
        <TextField label="Role" hint="Only if your login has several." value={role} onChange={setRole} />
      )}
    </Dialog>
  );
}
