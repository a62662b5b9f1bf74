import { Users } from "lucide-react";
import { useLastingAction, useOperation } from "@/api";
import { Ago, Button, Notice, Remedy } from "@/kit";

/** How old a follower's copy is, and why it may be behind. */
export function CopyAge() {
  const copy = useOperation("following", {}).data;
  // Its failure is stored with the copy, and shown from there.
  const sync = useLastingAction("sync_team", "", { inlineError: true });
  if (!copy) return null;
  const { role, published_at, synced_at, problem } = copy;
  const action = (
    <Button busy={sync.isPending} onClick={() => sync.mutate({})} onStop={sync.stop}>
      Sync now
    </Button>
  );
  return (
    <Notice tone={problem ? "warning" : "neutral"} icon={Users} title={`Following ${role}.`} actions={action}>
      {published_at && synced_at ? (
        <>
          This copy was published <Ago at={published_at} /> and last synced <Ago at={synced_at} />.
        </>
      ) : (
        "There is no copy on this machine."
      )}{" "}
      {problem?.message} <Remedy text={problem?.remedy} />
    </Notice>
  );
}
