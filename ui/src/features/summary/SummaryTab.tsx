import { RefreshCw, ScrollText } from "lucide-react";
import { useLastingAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import { Ago, Button, counted, Empty, Loaded, Notice, Panel, Scroller, toast } from "@/kit";

export default function SummaryTab({ connection: { name: connection } }: DatabaseProps) {
  const model = useOperation("model_settings", {}).data;
  const administrator = useIsAdministrator();
  const rebuild = useLastingAction("rebuild_summary", connection, {
    onDone: ({ tokens }) =>
      tokens && toast(`Built the summary, using ${counted(tokens.input + tokens.output, "token")}.`),
  });
  const button = (label: string, urgent: boolean) =>
    administrator && (
      <Button
        variant={urgent ? "primary" : undefined}
        icon={RefreshCw}
        busy={rebuild.isPending}
        onStop={rebuild.stop}
        onClick={() => rebuild.mutate({ connection })}
      >
        {label}
      </Button>
    );
  const how = model
    ? `Building it sends the cards' names and descriptions to ${model.name}.`
    : "It is built from the cards, with no model.";
  return (
    <Loaded query={useOperation("summary", { connection })}>
      {({ text, stale, built_at, withheld }) =>
        built_at === null ? (
          <Empty icon={ScrollText} title="No summary yet" actions={button("Build summary", true)}>
            A short account of the whole database, which a model reads before it looks for tables.{" "}
            {administrator
              ? how
              : "Your administrator builds it. It is left out if it draws on a table outside your role."}
          </Empty>
        ) : (
          <Scroller label="Summary" className="page stack">
            {stale && (
              <Notice tone="warning" title="Database summary stale.">
                {text
                  ? "Cards have changed since it was built."
                  : "It was emptied, because a table that it drew on was erased."}
              </Notice>
            )}
            {withheld && text && (
              <Notice title="Withheld from the model.">It drew on a table that cannot be used now.</Notice>
            )}
            <Panel
              title="Database summary"
              aside={
                <span className="muted small">
                  built <Ago at={built_at} />
                </span>
              }
              actions={button("Rebuild", stale || withheld)}
            >
              {text && <p className="prose">{text}</p>}
              {administrator && <p className="muted small">{how}</p>}
            </Panel>
          </Scroller>
        )
      }
    </Loaded>
  );
}
