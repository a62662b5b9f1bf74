import { useLayoutEffect } from "react";
import { type Concern, type ConnectionRow, useOperation } from "@/api";
import { FirstRun } from "@/app/FirstRun";
import { useIsAdministrator } from "@/app/parts";
import { CheckNow } from "@/features/database/CheckNow";
import { CopyAge } from "@/features/team/CopyAge";
import { Ago, counted, Loaded, Notice, Panel, Screen, Scroller } from "@/kit";
import { Concerns } from "./Concerns";
import { kinds } from "./kinds";
import "./overview.css";

export function OverviewScreen() {
  const connections = useOperation("connections", {});
  const concerns = useOperation("overview", {});
  if (connections.data?.length === 0) return <FirstRun />;
  return (
    <Loaded query={connections}>
      {(connections) => (
        <Screen title="Overview" subtitle="What is wrong across your connections, and what to do first.">
          <Loaded query={concerns}>
            {(concerns) => <Overview connections={connections} concerns={concerns} />}
          </Loaded>
        </Screen>
      )}
    </Loaded>
  );
}

function Overview({ connections, concerns }: { connections: ConnectionRow[]; concerns: Concern[] }) {
  const administrator = useIsAdministrator();
  const problems = concerns.filter(({ kind }) => !kinds[kind].isChore);
  const chores = concerns.filter(({ kind }) => kinds[kind].isChore);
  // The benchmark times the start by it.
  useLayoutEffect(() => {
    requestAnimationFrame(() => setTimeout(() => performance.mark("Overview painted")));
  }, []);
  return (
    <Scroller label="Overview" className="overview page stack">
      {problems.length === 0 && <Calm connections={connections.filter(({ enabled }) => enabled)} />}
      {!administrator && problems.some(({ kind }) => !kinds[kind].isOwn) && (
        <Notice>
          Your administrator puts terms, questions and tables right. Until then, take care with answers that
          use these.
        </Notice>
      )}
      <Concerns title="Needs attention, most urgent first" concerns={problems} leads />
      <Concerns title="Waiting for you" concerns={chores} />
      <Panel title="Last checks">
        <ul className="overview-lines">
          {connections.map((connection) => (
            <li key={connection.id} className="row">
              <strong className="truncate">{connection.name}</strong>
              <span className="overview-checked grow muted">
                {counted(connection.counts.total, "table")} · <Checked connection={connection} />
              </span>
              {administrator && connection.enabled && <CheckNow connection={connection} />}
            </li>
          ))}
        </ul>
      </Panel>
      <CopyAge />
    </Scroller>
  );
}

function Checked({ connection: { enabled, checked_at } }: { connection: ConnectionRow }) {
  if (!enabled) return "off, and not checked";
  if (!checked_at) return "not checked yet";
  return (
    <>
      checked <Ago at={checked_at} />
    </>
  );
}

/** It vouches only for what a check has looked at, as of the oldest check. */
function Calm({ connections }: { connections: ConnectionRow[] }) {
  if (connections.length === 0) return <Notice title="Every connection is off.">Nothing is checked.</Notice>;
  const withCards = connections.filter(
    ({ counts }) => counts.total > counts.not_analyzed + counts.unavailable,
  );
  if (withCards.length === 0)
    return <Notice title="No table has a card yet.">Checks compare each table with its card.</Notice>;
  const [oldest] = withCards.map(({ checked_at }) => checked_at ?? "").sort();
  if (!oldest) return <Notice title="Nothing is known to be wrong.">A first check is still to come.</Notice>;
  return (
    <Notice tone="good" title="Nothing is wrong.">
      {withCards.length > 1 ? "The oldest check was" : "Last checked"} <Ago at={oldest} />.
    </Notice>
  );
}
