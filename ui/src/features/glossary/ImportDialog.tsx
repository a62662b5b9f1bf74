import { useState } from "react";
import {
  type ColumnChoice,
  type GlossaryScope,
  type ImportField,
  type ImportOutcome,
  type ImportReport,
  useAction,
  useOperation,
} from "@/api";
import { navigate } from "@/app/route";
import {
  Badge,
  Checkbox,
  counted,
  Dialog,
  FieldRow,
  FileField,
  Loading,
  Notice,
  SelectField,
  type Tone,
  toast,
  VirtualList,
} from "@/kit";
import { EncodingField } from "./EncodingField";

const fields: [ImportField, string][] = [
  ["term", "Term"],
  ["definition", "Definition"],
  ["formula", "Formula"],
  ["synonyms", "Synonyms"],
  ["misheard", "Misheard forms"],
  ["links", "Linked tables"],
  ["owner", "Owner"],
  ["status", "Status"],
];

const outcomes: Record<ImportOutcome, { label: string; tone: Tone }> = {
  approved: { label: "into the glossary", tone: "good" },
  updated: { label: "updated", tone: "good" },
  candidate: { label: "to review", tone: "accent" },
  unchanged: { label: "unchanged", tone: "neutral" },
  rejected: { label: "rejected before", tone: "neutral" },
  problem: { label: "left out", tone: "danger" },
};

function account({ rows, retired, cards_filled }: ImportReport): string {
  const counts = Object.entries(outcomes).map(
    ([outcome, { label }]) => [rows.filter((row) => row.outcome === outcome).length, label] as const,
  );
  const all = [...counts, [retired, "retired"], [cards_filled, "with table descriptions"]];
  return `${counted(rows.length + retired, "row")}: ${all
    .filter(([count]) => count)
    .map((part) => part.join(" "))
    .join(", ")}.`;
}

export function ImportDialog({ scope, onClose }: { scope: GlossaryScope; onClose: () => void }) {
  const [path, setPath] = useState("");
  const [encoding, setEncoding] = useState<string | null>(null);
  const [columns, setColumns] = useState<ColumnChoice[]>([]);
  const [approve, setApprove] = useState(false);
  const [update, setUpdate] = useState(false);
  const [fillCards, setFillCards] = useState(false);
  const options = { encoding, columns };
  const request = {
    path,
    scope,
    options,
    connection: null,
    approve,
    update,
    fill_cards: fillCards,
    dry_run: false,
  };
  const preview = useOperation("import_glossary", path ? { request: { ...request, dry_run: true } } : null, {
    once: true,
  });
  const report = preview.error ? undefined : preview.data;
  const [changed, setChanged] = useState(false);
  const isSheet = /\.(csv|tsv|txt|xlsx)$/i.test(path);
  const headers = useOperation(
    "import_headers",
    isSheet ? { path, options: { encoding, columns: [] } } : null,
    { once: true },
  );
  const choices = [...new Set(report?.headers ?? headers.data)]
    .filter(Boolean)
    .map((header) => [header, header] as const);
  const importing = useAction("import_glossary", {
    inlineError: true,
    onDone: (done) => {
      const review = { label: "Review", run: () => navigate({ screen: "review", item: scope }) };
      toast(account(done), {
        action: done.rows.some((row) => row.outcome === "candidate") ? review : undefined,
      });
      onClose();
    },
  });
  const leftOut = report?.rows.filter((row) => row.problem && row.differs.length > 0).length ?? 0;
  const error = importing.error ?? preview.error;
  function readAgain() {
    importing.reset();
    if (isSheet) headers.refetch();
    return preview.refetch();
  }
  /** Only rows that the person has seen are imported. */
  async function importAsShown() {
    const now = await readAgain();
    // An equal result keeps its identity.
    const isAsShown = now.data === report;
    setChanged(!isAsShown);
    if (now.isSuccess && isAsShown) importing.mutate({ request });
  }
  return (
    <Dialog
      title={`Import into the ${scope} glossary`}
      width={760}
      onClose={onClose}
      error={error?.code === "column_needed" ? { ...error, remedy: "Choose the column above." } : error}
      status={report && <p role="status">{account(report)}</p>}
      submit={{
        label: "Import file",
        run: importAsShown,
        busy: importing.isPending || preview.isFetching,
        disabled: !path,
      }}
    >
      <FieldRow columns="3fr 1fr">
        <FileField
          label="File"
          hint="CSV, TSV, Excel, OpenMetadata, DataHub, Apache Ossie or a dbt manifest."
          value={path}
          onChange={(path) => {
            setPath(path);
            setColumns([]);
            setChanged(false);
          }}
          onPicked={(picked) => picked === path && readAgain()}
        />
        <EncodingField value={encoding} onChange={setEncoding} />
      </FieldRow>
      {choices.length > 0 && (
        <div className="import-mapping">
          {fields.map(([field, label]) => (
            <SelectField
              key={field}
              label={`${label} column`}
              choices={[["", report ? "None" : "Automatic"], ...choices]}
              value={
                [...columns, ...(report?.mapping ?? [])].find((choice) => choice.field === field)?.header ??
                ""
              }
              onChange={(header) =>
                setColumns([...columns.filter((choice) => choice.field !== field), { field, header }])
              }
            />
          ))}
        </div>
      )}
      <Checkbox
        label="Approve without review"
        hint="Rows that the file marks as drafts still go to the review list."
        value={approve}
        onChange={setApprove}
      />
      <Checkbox
        label="Update changed entries"
        hint="A row corrects the entry that has its term. Fields that the file has no column for stay."
        value={update}
        onChange={setUpdate}
      />
      {/\.json$/i.test(path) && scope === "organization" && (
        <Checkbox
          label="Fill cards from dbt's descriptions"
          hint="An administrator's own descriptions stay."
          value={fillCards}
          onChange={setFillCards}
        />
      )}
      {preview.isLoading && <Loading>Reading the file…</Loading>}
      {leftOut > 0 && !update && (
        <Notice tone="warning" title={`${counted(leftOut, "changed row")} will be left out.`}>
          Tick Update changed entries to take changed rows.
        </Notice>
      )}
      {report?.no_table_found && (
        <Notice tone="warning" title="None of the tables that the file names was found.">
          Its terms are imported with no active link.
        </Notice>
      )}
      {changed && report && (
        <Notice tone="warning" title="The preview has changed.">
          Nothing was imported. Look it over, then import again.
        </Notice>
      )}
      {report && (
        <VirtualList
          framed
          label="Preview"
          items={report.rows.toSorted((a, b) => Number(!a.problem) - Number(!b.problem))}
          itemHeight={26}
        >
          {({ number, term, definition, outcome, problem, differs, unlinked, unlisted }) => (
            <div className="row">
              <span className="muted small number">Row {number}</span>
              <strong>{term}</strong>
              <span className={problem ? "grow" : "grow muted truncate"}>
                {problem?.message ?? definition}
              </span>
              {outcome === "updated" && <span className="muted small">{differs.join(", ")}</span>}
              {!report.no_table_found && unlinked.length + unlisted.length > 0 && (
                <Badge tone="warning" title={[...unlinked, ...unlisted].join(", ")}>
                  table not found
                </Badge>
              )}
              <Badge tone={outcomes[outcome].tone}>{outcomes[outcome].label}</Badge>
            </div>
          )}
        </VirtualList>
      )}
    </Dialog>
  );
}
