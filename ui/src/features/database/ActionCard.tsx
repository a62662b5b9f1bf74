import { ScanSearch } from "lucide-react";
import type { TableRow } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { useAnalyze } from "@/features/analysis/useAnalyze";
import { Button, counted, dataSignal, formatNumber, Panel, tableStates } from "@/kit";
import { ACTION_GROUPS, canAnalyze, type Filter, needsAction } from "./groups";

interface ActionCardProps extends DatabaseProps {
  counts: Record<Filter, number>;
  shown: readonly TableRow[];
  ticked: readonly TableRow[];
  group: Filter | undefined;
  onGroup: (group: Filter | undefined) => void;
  onStarted: () => void;
}

export function ActionCard(props: ActionCardProps) {
  const { connection, counts, shown, ticked, group, onGroup, onStarted } = props;
  const { analyze, busy } = useAnalyze(connection, onStarted);
  const chosen = ticked.length > 0 ? ticked.filter(canAnalyze) : shown.filter(needsAction);
  const filters: readonly Filter[] = counts.signalled > 0 ? [...ACTION_GROUPS, "signalled"] : ACTION_GROUPS;
  const action = (
    <Button
      variant={chosen.length > 0 ? "primary" : undefined}
      icon={ScanSearch}
      busy={busy}
      disabled={chosen.length === 0 || !connection.enabled}
      onClick={() => analyze(chosen)}
    >
      {ticked.length > 0 || chosen.length === 0
        ? "Analyze selected"
        : `Analyze ${counted(chosen.length, "table")}`}
    </Button>
  );
  return (
    <Panel title="Tables needing action" actions={action}>
      <div className="action-counts">
        {filters.map((state) => {
          const { label, icon: Icon, tone } = state === "signalled" ? dataSignal : tableStates[state];
          const count = counts[state];
          return (
            <button
              key={state}
              type="button"
              data-tone={count === 0 ? "neutral" : tone === "neutral" ? "accent" : tone}
              aria-pressed={group === state}
              disabled={count === 0}
              onClick={() => onGroup(group === state ? undefined : state)}
            >
              <Icon />
              <strong className="number">{formatNumber(count)}</strong> <span>{label}</span>
            </button>
          );
        })}
      </div>
    </Panel>
  );
}
