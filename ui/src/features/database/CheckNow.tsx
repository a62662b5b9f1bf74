import { RefreshCw } from "lucide-react";
import { useAction } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, toast } from "@/kit";

export function CheckNow({ connection }: DatabaseProps) {
  const marked = connection.counts.schema_changed;
  const check = useAction("check_now", {
    onDone: ({ verified, found }) => {
      if (!verified)
        toast("The table list could not be verified, so nothing was checked.", { tone: "warning" });
      else if (found.length > 0)
        toast(`Checked. ${counted(found.length, "table")} changed.`, { tone: "accent" });
      else if (marked > 0)
        toast(`Checked. Nothing beyond the ${counted(marked, "table")} already marked.`, { tone: "accent" });
      else toast("Checked. Nothing new.");
    },
  });
  return (
    <Button
      icon={RefreshCw}
      busy={check.isPending}
      disabled={!connection.enabled}
      onClick={() => check.mutate({ connection: connection.name })}
    >
      Check now
    </Button>
  );
}
