import { RefreshCw } from "lucide-react";
import { useAction } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, toast } from "@/kit";

export function CheckNow({ connection }: DatabaseProps) {
  const check = useAction("check_now", {
    onDone: ({ verified, found }) => {
      if (!verified)
        toast("The table list could not be verified, so nothing was checked.", { tone: "warning" });
      else if (found.length === 0) toast("Checked. Nothing new.");
      else toast(`Checked. ${counted(found.length, "table")} changed.`, { tone: "accent" });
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
