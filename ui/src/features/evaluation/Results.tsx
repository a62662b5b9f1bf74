import { type ReactNode, useState } from "react";
import {
  type DifferingRows,
  type EvaluatedQuestion,
  type Evaluation,
  type RunComparison,
  useOperation,
} from "@/api";
import {
  Badge,
  Button,
  CodeBlock,
  Count,
  counted,
  Disclosure,
  ErrorNotice,
  formatNumber,
  Loaded,
  Notice,
  Panel,
  Scroller,
  Section,
} from "@/kit";
import { runTitle } from "./runs";

const PAGE = 25;

export function Results({ connection, run }: { connection: string; run: number }) {
  return (
    <Loaded query={useOperation("evaluation", { connection, run })}>
      {(evaluation) => {
        const [passed = [], failed = [], unjudged = []] = ["passed", "failed", "not_judged"].map((wanted) =>
          evaluation.questions.filter(({ verdict }) => verdict === wanted),
        );
        return (
          <>
            <Score evaluation={evaluation} />
            <Paged items={failed}>{(miss) => <Miss key={miss.id} miss={miss} />}</Paged>
            {unjudged.length > 0 && (
              <Panel title="Not judged" aside={<Count value={unjudged.length} tone="warning" />}>
                <Paged items={unjudged}>
                  {({ id, question, reason }) => (
                    <div key={id}>
                      <p className="prose">{question}</p>
                      <p className="prose muted small">{reason}</p>
                    </div>
                  )}
                </Paged>
              </Panel>
            )}
            {passed.length > 0 && (
              <Disclosure title="Answered correctly" status={formatNumber(passed.length)}>
                <Paged items={passed}>
                  {({ id, question }) => (
                    <p key={id} className="prose">
                      {question}
                    </p>
                  )}
                </Paged>
              </Disclosure>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Paged<Item>({
  items,
  children,
}: {
  items: Item[];
  children: (item: Item, place: number) => ReactNode;
}) {
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <Button variant="link" onClick={() => setShown(shown * 2)}>
          Show more ({formatNumber(items.length - shown)} left)
        </Button>
      )}
    </>
  );
}

function Score({ evaluation }: { evaluation: Evaluation }) {
  const { score, summary, status, error, failed, not_judged, comparisons } = evaluation;
  return (
    <div className="panel stack">
      <div className="row evaluation-score">
        {not_judged === 0 && (
          <strong className="number" data-tone={failed === 0 ? "good" : "warning"}>
            {score}%
          </strong>
        )}
        <div className="grow">
          <h2>{summary}</h2>
          <p className="muted small">
            {evaluation.model} used {counted(evaluation.input_tokens + evaluation.output_tokens, "token")}.
          </p>
        </div>
      </div>
      {status !== "finished" && !error && (
        <Notice tone="warning">
          {status === "cancelled" ? "It was cancelled" : "It was interrupted"}, so the result is incomplete.
        </Notice>
      )}
      <ErrorNotice error={error} />
      {comparisons.map((comparison) => (
        <Compared key={comparison.with.id} comparison={comparison} />
      ))}
    </div>
  );
}

function Compared({ comparison: { with: run, better, worse, in_common } }: { comparison: RunComparison }) {
  const changes = [
    ...worse.map((question) => ({ question, isBetter: false })),
    ...better.map((question) => ({ question, isBetter: true })),
  ];
  return (
    <div className="stack tight">
      <p className="muted">
        Compared with {runTitle(run)}
        {changes.length === 0 && `: no change in ${counted(in_common, "question")}.`}
      </p>
      <Paged items={changes}>
        {({ question, isBetter }, place) => (
          <div key={place} className="row">
            <Badge tone={isBetter ? "good" : "danger"}>{isBetter ? "Better" : "Worse"}</Badge>
            <span className="grow prose">{question}</span>
          </div>
        )}
      </Paged>
    </div>
  );
}

function Miss({ miss: { id, question, reason, evidence } }: { miss: EvaluatedQuestion }) {
  return (
    <article className="panel stack">
      <div className="row">
        <Badge tone="danger">Wrong</Badge>
        <h2 className="grow prose">{question}</h2>
      </div>
      <p className="prose">{reason}</p>
      {evidence && (
        <>
          <div className="evaluation-sides">
            <Section title="Approved">
              <Rows label={`Approved rows of question ${id}`} side={evidence.missing} />
              <CodeBlock text={evidence.approved_sql} />
            </Section>
            <Section title="The model's">
              <Rows label={`The model's rows of question ${id}`} side={evidence.unexpected} />
              {evidence.model_sql ? (
                <CodeBlock text={evidence.model_sql} />
              ) : (
                <p className="muted">No query.</p>
              )}
            </Section>
          </div>
          {evidence.answer && <p className="prose muted">The model said: {evidence.answer}</p>}
        </>
      )}
    </article>
  );
}

function Rows({ label, side: { columns, rows, count } }: { label: string; side: DifferingRows }) {
  if (count === 0) return null;
  return (
    <Scroller label={label} className="evaluation-rows">
      <table className="plain-table number">
        <thead>
          <tr>
            {columns.map((name, place) => (
              <th key={place}>{name || "(no name)"}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={place}>
              {row.map((cell, column) => (
                <td key={column}>{cell === null ? <span className="muted">null</span> : String(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {count > rows.length && (
        <p className="muted small">
          {rows.length} of {counted(count, "row")} shown.
        </p>
      )}
    </Scroller>
  );
}
