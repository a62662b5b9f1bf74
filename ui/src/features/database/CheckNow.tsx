import { RefreshCw } from "lucide-react";
import { type CheckOutcome, useLastingAction } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, toast } from "@/kit";

function announce(outcome: CheckOutcome, marked: number) {
  const { verified, partly_verified, found, signalled, unread, partly_read } = outcome;
  if (!verified && !partly_verified) {
    toast("The table list could not be verified, so nothing was checked.", { tone: "warning" });
    return;
  }
  const doubts = [
    partly_verified && "Not every catalog could be listed.",
    unread.length > 0 && `The values of ${counted(unread.length, "table")} could not be checked.`,
    partly_read.length > 0 && `Only part of ${counted(partly_read.length, "large table")} was read.`,
  ].filter(Boolean);
  const where = doubts.length > 0 ? " in what was read" : "";
  const news =
    [
      signalled.length > 0 && `The rows of ${counted(signalled.length, "table")} look wrong.`,
      found.length > 0 && `${counted(found.length, "table")} changed.`,
    ]
      .filter(Boolean)
      .join(" ") ||
    (marked > 0
      ? `Nothing${where} beyond the ${counted(marked, "table")} already marked.`
      : `No change${where}.`);
  if (partly_verified || unread.length > 0 || signalled.length > 0)
    toast([...doubts, news].join(" "), { tone: "warning" });
  else if (doubts.length > 0 || found.length > 0 || marked > 0)
    toast(["Checked.", ...doubts, news].join(" "), { tone: "accent" });
  else toast("Checked. Nothing new.");
}

export function CheckNow({ connection }: DatabaseProps) {
  const marked = connection.counts.schema_changed;
  const check = useLastingAction("check_now", connection.name, {
    onDone: (outcome) => announce(outcome, marked),
  });
  return (
    <Button
      icon={RefreshCw}
      busy={check.isPending}
      onStop={check.stop}
      disabled={!connection.enabled}
      onClick={() => check.mutate({ connection: connection.name })}
    >
      Check now
    </Button>
  );
}
