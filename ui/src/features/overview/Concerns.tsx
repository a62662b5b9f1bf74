import { type MouseEvent, useId } from "react";
import type { Concern } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { navigate } from "@/app/route";
import { Badge, Button, counted, Panel } from "@/kit";
import { kinds } from "./kinds";

export function Concerns(props: { title: string; concerns: Concern[]; leads?: boolean }) {
  if (props.concerns.length === 0) return null;
  return (
    <Panel title={props.title}>
      <ol className="overview-lines">
        {props.concerns.map((concern, place) => (
          <Line key={place} concern={concern} isFirst={props.leads && place === 0} />
        ))}
      </ol>
    </Panel>
  );
}

function Line({ concern, isFirst }: { concern: Concern; isFirst?: boolean }) {
  const { name, count, is_rest, connection, detail } = concern;
  const { label, icon, tone, noun, route, action, isOwn } = kinds[concern.kind];
  const canAct = useIsAdministrator() || isOwn;
  const id = useId();
  function open(event: MouseEvent) {
    // The button goes with the screen, and the keyboard would start again from the sidebar.
    event.currentTarget.closest("main")?.focus();
    navigate(route(concern));
  }
  return (
    <li className="row">
      <div className="grow" id={id}>
        <div className="row">
          <Badge tone={tone} icon={icon}>
            {label}
          </Badge>
          <strong className="truncate" title={name ?? undefined}>
            {name ?? counted(count, is_rest ? `more ${noun}` : noun)}
          </strong>
          {connection && noun !== "connection" && (
            <span className="overview-where muted truncate">in {connection}</span>
          )}
        </div>
        {detail && (
          <p className="overview-detail muted" title={detail}>
            {detail}
          </p>
        )}
      </div>
      <Button variant={isFirst && canAct ? "primary" : undefined} aria-describedby={id} onClick={open}>
        {is_rest ? "Show all" : canAct ? action : "View"}
      </Button>
    </li>
  );
}
