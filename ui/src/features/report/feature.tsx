import { FileDown } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/api";
import type { DatabaseProps, Feature } from "@/app/feature";
import { useRoute } from "@/app/route";
import { Button, counted, Dialog, FieldRow, showDialog, TextField, toast, useReplacing } from "@/kit";
import { ReportFileField } from "./ReportFileField";

function ReportDialog({ connection, onClose }: { connection: string; onClose: () => void }) {
  const [since, setSince] = useState("");
  const [until, setUntil] = useState("");
  const [to, setTo] = useState("");
  const write = useAction("write_report", {
    inlineError: true,
    onDone: (events) => {
      onClose();
      toast(`Exported ${counted(events, "event")} to ${to}.`);
    },
  });
  const { replace, agree, error, choice } = useReplacing(to, write.error);
  const period = { since: since.trim() || null, until: until.trim() || null };
  const run = () =>
    write.mutate({ request: { connection, to, ...period, replace: replace ? "anything" : "nothing" } });
  return (
    <Dialog
      title="Export a change report"
      submit={{ label: "Export", run, busy: write.isPending }}
      error={error}
      onClose={onClose}
    >
      <FieldRow>
        <TextField
          label="First day"
          placeholder="YYYY-MM-DD"
          hint="Empty for the beginning."
          value={since}
          onChange={setSince}
        />
        <TextField
          label="Last day"
          placeholder="YYYY-MM-DD"
          hint="Empty for today."
          value={until}
          onChange={setUntil}
        />
      </FieldRow>
      <ReportFileField value={to} onChange={setTo} saveAs={`${connection}-changes.html`} onPicked={agree} />
      {choice}
    </Dialog>
  );
}

function ExportReport({ connection }: DatabaseProps) {
  if (useRoute().tab !== "changes") return null;
  const show = () => showDialog((close) => <ReportDialog connection={connection.name} onClose={close} />);
  return (
    <Button icon={FileDown} onClick={show}>
      Export report
    </Button>
  );
}

export default { databaseActions: [{ id: "report", order: 50, component: ExportReport }] } satisfies Feature;
