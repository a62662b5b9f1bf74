import { Archive, EyeOff, ScanSearch, X } from "lucide-react";
import { useState } from "react";
import { type TableDetail, type TableRow, useOperation } from "@/api";
import type { DatabaseProps, TableProps } from "@/app/feature";
import { Slot, useIsAdministrator, useParts } from "@/app/parts";
import { useAnalyze } from "@/features/analysis/useAnalyze";
import { kindNames, TableBadge } from "@/features/database/columns";
import { canAnalyze, needsAction } from "@/features/database/groups";
import { useTableActions } from "@/features/database/useTableActions";
import { showDeprecate } from "@/features/deprecation/DeprecateDialog";
import {
  Ago,
  Button,
  CodeBlock,
  counted,
  Empty,
  IconButton,
  Loaded,
  Menu,
  Notice,
  Scroller,
  TableLabel,
  Tabs,
} from "@/kit";
import { SampleRows } from "./SampleRows";
import "./table.css";

export default function TablePane({
  connection,
  row,
  onClose,
}: DatabaseProps & { row: TableRow; onClose: () => void }) {
  const [tab, setTab] = useState<string>();
  const query = useOperation(
    "table_detail",
    { connection: connection.name, table: row.id },
    { keepPrevious: true },
  );
  const administrator = useIsAdministrator();
  const rows = query.data?.row.id === row.id ? query.data.view?.card.rows : undefined;
  return (
    <>
      <div className="pane-header">
        <div className="row">
          <h2 className="grow truncate">
            <TableLabel name={row} />
          </h2>
          {administrator && <Actions connection={connection} row={row} />}
          <IconButton label="Close table" icon={X} onClick={onClose} />
        </div>
        <div className="row wrap muted small">
          <TableBadge table={row} />
          <span>
            {kindNames[row.kind]}
            {rows && ` · ${rows.estimated ? "about " : ""}${counted(rows.count, "row")}`}
            {row.analyzed_at && (
              <>
                {" "}
                · analyzed <Ago at={row.analyzed_at} />
              </>
            )}
          </span>
        </div>
      </div>
      <Loaded query={query}>
        {(detail) => (
          <Tabs
            label="Table"
            value={tab}
            onChange={setTab}
            tabs={[
              {
                id: "card",
                title: "Card",
                content: <CardTab key={detail.row.id} connection={connection} detail={detail} />,
              },
              { id: "rows", title: "Sample rows", content: <SampleRows card={detail.view?.card} /> },
              { id: "text", title: "What the model gets", content: <ModelText detail={detail} /> },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

function Actions({ connection, row }: DatabaseProps & { row: TableRow }) {
  const { analyze, busy } = useAnalyze(connection);
  const inRun = row.state === "queued" || row.state === "analyzing";
  const deprecate = { label: "Deprecate…", icon: Archive, run: () => showDeprecate(connection.name, row) };
  return (
    <>
      {canAnalyze(row) && (
        <Button
          variant={needsAction(row) ? undefined : "quiet"}
          icon={ScanSearch}
          busy={busy || inRun}
          disabled={!connection.enabled}
          onClick={() => analyze([row])}
        >
          {row.analyzed_at ? "Reanalyze" : "Analyze"}
        </Button>
      )}
      <Menu label="Table actions" items={[deprecate, ...useTableActions(connection, [row])]} />
    </>
  );
}

function CardTab({ connection, detail }: TableProps) {
  const { row, view } = detail;
  return (
    <Scroller label="Card" className="pane-body stack">
      {row.state === "unavailable" && (
        <Notice title="The table was dropped, or can no longer be read.">
          A model cannot use it. Its card is kept for when it returns, until you clean it up.
        </Notice>
      )}
      {!row.included && (
        <Notice title="The connection's patterns leave this table out.">A model cannot use it.</Notice>
      )}
      {row.failure && (
        <Notice tone="danger" title="The last analysis failed.">
          {row.failure}
        </Notice>
      )}
      {row.included && row.values_not_checked && (
        <Notice tone="warning" title="Values not checked.">
          {row.values_not_checked}
        </Notice>
      )}
      {row.coverage === "partial" && (
        <Notice title="Values partly checked.">
          The table is too large to scan, so a sample, its newest rows and its indexes were read. A rare new
          code in older rows may be missed.
        </Notice>
      )}
      {!view && (
        <Notice title="No card yet.">
          Analysis reads its {counted(row.column_count, "column")} to find codes, joins and shapes. Until then
          a model cannot use it.
        </Notice>
      )}
      <Slot parts={useParts("tableSections")} props={{ connection, detail }} />
    </Scroller>
  );
}

function ModelText({ detail }: { detail: TableDetail }) {
  if (detail.text === null) {
    return (
      <Empty icon={EyeOff} title="A model gets nothing of this table">
        It gets only tables that have a card, are available and are included, on a connection that is on.
      </Empty>
    );
  }
  return (
    <Scroller label="Text for the model" className="pane-body">
      <CodeBlock text={detail.text} />
    </Scroller>
  );
}
