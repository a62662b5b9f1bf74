import { History, SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import { type HistoryRow, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { openTable } from "@/app/route";
import {
  Button,
  Checkbox,
  counted,
  createFilter,
  Empty,
  Loaded,
  qualified,
  SearchBox,
  StateBadge,
  TableLabel,
  Toolbar,
  tableKey,
  VirtualList,
} from "@/kit";
import "./Timeline.css";

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayOf = (entry: HistoryRow | undefined) => entry && days.format(new Date(entry.at));

export default function Timeline({ connection }: DatabaseProps) {
  return (
    <Loaded query={useOperation("history", { connection: connection.name })}>
      {(entries) =>
        entries.length > 0 ? (
          <Entries connection={connection.name} entries={entries} />
        ) : (
          <Empty icon={History} title="No changes yet">
            Once tables are analyzed, each change that a check finds is kept here.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Entries({ connection, entries }: { connection: string; entries: HistoryRow[] }) {
  const [typed, setTyped] = useState("");
  const [problemsOnly, setProblemsOnly] = useState(false);
  const tables = useOperation("tables", { connection }).data;
  const listed = useMemo(() => new Set(tables?.map(tableKey)), [tables]);
  const filter = useMemo(
    () =>
      createFilter(
        entries,
        (entry) => `${qualified(entry)} ${entry.change_summary ?? ""} ${entry.affected_terms.join(" ")}`,
      ),
    [entries],
  );
  const shown = filter(typed).filter(
    ({ state }) => !problemsOnly || (state !== "analyzed" && state !== "not_analyzed"),
  );
  return (
    <>
      <Toolbar>
        <SearchBox label="Filter by table, column or term" value={typed} onChange={setTyped} />
        <Checkbox
          label="Only changed, failed and unavailable"
          value={problemsOnly}
          onChange={setProblemsOnly}
        />
      </Toolbar>
      {shown.length === 0 ? (
        <Empty icon={SearchX} title="No change matches">
          Try a shorter filter.
        </Empty>
      ) : (
        <VirtualList label="Change timeline" items={shown} itemHeight={32}>
          {(entry, index) => (
            <>
              {dayOf(entry) !== dayOf(shown[index - 1]) && <h2 className="timeline-day">{dayOf(entry)}</h2>}
              <div className="timeline-entry">
                <time className="muted small number" dateTime={entry.at}>
                  {times.format(new Date(entry.at))}
                </time>
                <span>
                  <StateBadge state={entry.state} />
                </span>
                <span>
                  {listed.has(tableKey(entry)) ? (
                    <Button variant="link" onClick={() => openTable(connection, entry)}>
                      <TableLabel name={entry} />
                    </Button>
                  ) : (
                    <TableLabel name={entry} />
                  )}
                </span>
                <div>
                  {entry.note && <p>{entry.note}</p>}
                  {entry.change_summary}
                  {entry.affected_terms.length > 0 && (
                    <p className="timeline-terms small">
                      Affects {counted(entry.affected_terms.length, "glossary term")}:{" "}
                      {entry.affected_terms.join(", ")}
                    </p>
                  )}
                </div>
              </div>
            </>
          )}
        </VirtualList>
      )}
    </>
  );
}
