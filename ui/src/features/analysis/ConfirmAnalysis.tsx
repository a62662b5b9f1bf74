import { Eye } from "lucide-react";
import { useState } from "react";
import { type AnalysisRequest, type TableRow, useAction, useOperation } from "@/api";
import {
  Button,
  Checkbox,
  CodeBlock,
  counted,
  Dialog,
  formatNumber,
  Loaded,
  qualified,
  Scroller,
  Section,
  SelectField,
  showDialog,
  TableNames,
} from "@/kit";
import { ScanCost } from "./ScanCost";

export default function ConfirmAnalysis(props: {
  request: AnalysisRequest;
  tables: readonly TableRow[];
  isBilled: boolean;
  onStarted?: () => void;
  onClose: () => void;
}) {
  const { tables, onStarted, onClose } = props;
  const [request, setRequest] = useState(props.request);
  const { data: estimate, error } = useOperation("estimate_analysis", { request }, { keepPrevious: true });
  const start = useAction("start_analysis", {
    inlineError: true,
    onDone: () => {
      onClose();
      onStarted?.();
    },
  });
  const preview = () =>
    showDialog((close) => <PromptDialog request={request} tables={tables} onClose={close} />);
  return (
    <Dialog
      title={`Analyze ${counted(tables.length, "table")}?`}
      width={520}
      onClose={onClose}
      error={start.error ?? error}
      secondary={
        <Button icon={Eye} disabled={request.without_model} onClick={preview}>
          See what will be sent
        </Button>
      }
      submit={{
        label: "Start analysis",
        busy: start.isPending,
        disabled: !estimate,
        run: () => start.mutate({ request }),
      }}
    >
      <p>
        {estimate?.model ? (
          <>
            This sends about <strong>{formatNumber(estimate.tokens.input)} tokens</strong> to{" "}
            <strong>{estimate.model}</strong>, and gets about {formatNumber(estimate.tokens.output)} back.
            Values of personal columns are never sent.
          </>
        ) : (
          estimate && "The tables are read, and nothing is sent to a model."
        )}
      </p>
      {props.isBilled && <ScanCost request={props.request} />}
      <TableNames names={tables} />
      <Checkbox
        label="Analyze from scratch"
        hint="Otherwise a changed table costs only its changed columns."
        value={request.fresh}
        onChange={(fresh) => setRequest({ ...request, fresh })}
      />
      {!props.request.without_model && (
        <Checkbox
          label="Leave the model out this time"
          hint="Cards still get their codes, joins and shapes."
          value={request.without_model}
          onChange={(without_model) => setRequest({ ...request, without_model })}
        />
      )}
    </Dialog>
  );
}

function PromptDialog(props: { request: AnalysisRequest; tables: readonly TableRow[]; onClose: () => void }) {
  const { connection, fresh } = props.request;
  const [table, setTable] = useState(props.tables[0]?.id ?? 0);
  const prompts = useOperation("preview_prompts", { connection, table, fresh }, { once: true });
  return (
    <Dialog title="What will be sent" width={760} onClose={props.onClose}>
      <SelectField
        label="Table"
        hint="Read from the database just now. Looking sends nothing."
        choices={props.tables.map((table) => [table.id, qualified(table)])}
        value={table}
        onChange={setTable}
      />
      <Scroller label="Requests" className="prompt-preview stack">
        <Loaded query={prompts}>
          {(prompts) =>
            prompts.length === 0 ? (
              <p>Nothing: this table needs no new description.</p>
            ) : (
              prompts.map(({ system, user, schema }, index) => (
                <div key={user} className="stack">
                  {prompts.length > 1 && (
                    <strong>
                      Request {index + 1} of {prompts.length}
                    </strong>
                  )}
                  <Section title="About the table">
                    <CodeBlock text={user} />
                  </Section>
                  <Section title="Instructions">
                    <CodeBlock text={system} />
                  </Section>
                  <Section title="Form of the reply">
                    <CodeBlock text={JSON.stringify(schema)} />
                  </Section>
                </div>
              ))
            )
          }
        </Loaded>
      </Scroller>
    </Dialog>
  );
}
