import { ChartNoAxesColumn } from "lucide-react";
import { useEffect, useState } from "react";
import { type DayUsage, type TableUsage, type UsageReport, useOperation } from "@/api";
import { openTable } from "@/app/route";
import {
  Button,
  Chart,
  type ChartData,
  type Choices,
  counted,
  Empty,
  formatShare,
  Loaded,
  qualified,
  Scroller,
  SelectField,
  StateBadge,
} from "@/kit";
import { Counts } from "./Counts";
import "./usage.css";

const REFRESH_MS = 10_000;
const periods: Choices<number> = [7, 30, 90].map((days) => [days, `Last ${days} days`]);
// A day has no time of its own, and is read as midnight in UTC.
const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = ({ day }: DayUsage) => days.format(new Date(day));

export default function UsageTab() {
  const [period, setPeriod] = useState(30);
  // Counting is no change to the workspace, so nothing tells the window of it.
  const query = useOperation("usage", { days: period }, { once: true, keepPrevious: true });
  useEffect(() => {
    const timer = setInterval(query.refetch, REFRESH_MS);
    return () => clearInterval(timer);
  }, [query.refetch]);
  return (
    <Scroller label="Usage" className="page stack usage">
      <div className="row usage-period">
        <p className="grow muted">
          Counts from the server, MCP and Ask, kept for 90 days. Only calls are counted by person.
        </p>
        <SelectField label="Period" choices={periods} value={period} onChange={setPeriod} />
      </div>
      <Loaded query={query}>
        {(report) =>
          report.calls > 0 ? (
            <Report report={report} />
          ) : (
            <Empty icon={ChartNoAxesColumn} title="No calls in this period">
              Ask a question, or connect an assistant.
            </Empty>
          )
        }
      </Loaded>
    </Scroller>
  );
}

function callsByDay({ days, people }: UsageReport, name: string | undefined): ChartData {
  const person = people.find((one) => one.person === name);
  const own = new Map((person?.days ?? days).map(({ day, calls }) => [day, calls]));
  const total = counted(
    [...own.values()].reduce((sum, calls) => sum + calls, 0),
    "call",
  );
  return {
    kind: "line",
    title: `${total} by ${person?.person ?? counted(people.length, "person", "people")}`,
    points: days.map((day, place) => {
      const value = own.get(day.day) ?? 0;
      return { label: dayName(day), value, text: counted(value, "call"), at: place / (days.length - 1) };
    }),
  };
}

function Report({ report }: { report: UsageReport }) {
  const [charted, setCharted] = useState<string>();
  const severalConnections = new Set(report.tables.map(({ connection }) => connection)).size > 1;
  const link = (table: TableUsage) => (
    <Button variant="link" onClick={() => openTable(table.connection, table)}>
      {severalConnections && `${table.connection}/`}
      {qualified(table)}
    </Button>
  );
  const tableId = (table: TableUsage) => `${table.connection}/${qualified(table)}`;
  return (
    <>
      <Chart chart={callsByDay(report, charted)} />
      <Counts
        title="Stale cards that were relied on"
        rows={report.stale_cards}
        rowKey={tableId}
        columns={{
          Table: link,
          "State now": ({ state }) => <StateBadge state={state} />,
          Changes: ({ change_summary }) => change_summary,
          "Uses while stale": ({ stale_uses }) => stale_uses,
        }}
      />
      <Counts
        title="Organization terms"
        rows={report.terms}
        rowKey={({ term }) => term}
        columns={{
          Term: ({ term }) => term,
          Loaded: ({ loaded }) => loaded,
          Followed: ({ followed }) => followed,
          "Not followed": ({ not_followed }) => not_followed,
          Unclear: ({ unclear }) => unclear,
          "Follow rate": ({ followed, not_followed }) =>
            followed + not_followed > 0 && formatShare(followed / (followed + not_followed)),
        }}
      />
      <div className="usage-pairs">
        <Counts
          title="People"
          rows={report.people}
          rowKey={({ person }) => person}
          columns={{
            Person: ({ person }) => (
              <Button
                variant="link"
                title="Chart their calls"
                aria-pressed={person === charted}
                onClick={() => setCharted(person === charted ? undefined : person)}
              >
                {person}
              </Button>
            ),
            "Last call": (person) => person.days.slice(-1).map(dayName),
            Calls: ({ calls }) => calls,
          }}
        />
        <Counts
          title="Tables"
          rows={report.tables}
          rowKey={tableId}
          columns={{
            Table: link,
            "Cards read": (table) => table.cards_read,
            Queries: (table) => table.queries,
          }}
        />
        <Counts
          title="Findings"
          rows={report.findings}
          rowKey={({ kind }) => kind}
          columns={{
            Kind: ({ kind }) => kind.replace(/^./, (first) => first.toUpperCase()).replaceAll("_", " "),
            Queries: ({ queries }) => queries,
          }}
        />
        <Counts
          title="Refusals"
          rows={report.refusals}
          rowKey={({ reason }) => reason}
          columns={{ Reason: ({ label }) => label, Queries: ({ queries }) => queries }}
        />
      </div>
    </>
  );
}
