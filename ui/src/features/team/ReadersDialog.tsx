import { useState } from "react";
import { type PublicationRow, useAction, useOperation } from "@/api";
import { Button, Dialog, Loaded, TextField } from "@/kit";

export function ReadersDialog({ row: { id, role }, onClose }: { row: PublicationRow; onClose: () => void }) {
  const [login, setLogin] = useState("");
  const readers = useOperation("readers", { id }, { once: true });
  const set = useAction("set_reader", {
    inlineError: true,
    onDone: () => {
      setLogin("");
      readers.refetch();
    },
  });
  return (
    <Dialog
      title={`Logins that may follow ${role}`}
      submit={{ label: "Grant", run: () => set.mutate({ id, login, granted: true }), busy: set.isPending }}
      staysOpen
      error={set.error}
      onClose={onClose}
    >
      <Loaded query={readers}>
        {(logins) =>
          logins.map((name) => (
            <div key={name} className="row">
              <span className="grow">{name}</span>
              <Button
                aria-label={`Revoke ${name}`}
                onClick={() => set.mutate({ id, login: name, granted: false })}
              >
                Revoke
              </Button>
            </div>
          ))
        }
      </Loaded>
      <TextField
        label="Login"
        required
        hint="A login or group of the team's database. One that is revoked loses its copy."
        value={login}
        onChange={setLogin}
      />
    </Dialog>
  );
}
