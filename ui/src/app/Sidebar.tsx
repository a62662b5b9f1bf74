import { CirclePause, Database, type LucideIcon, Plus, Search, Unplug } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import type { ConnectionRow } from "@/api";
import { showConnectionForm } from "@/features/connections/dialogs";
import { Count, commandKey, IconButton } from "@/kit";
import icon from "../../../icons/icon.svg";
import { useIsAdministrator, useParts } from "./parts";
import { showQuickOpen } from "./QuickOpen";
import { HOME, navigate, type Route } from "./route";

export function Sidebar(props: {
  connections: ConnectionRow[];
  connection?: ConnectionRow;
  screen?: string;
}) {
  const administrator = useIsAdministrator();
  const links = useParts("screens").map(({ id, title, icon, badge: Badge }) => (
    <Link key={id} to={{ screen: id }} current={id === props.screen} icon={icon} title={title}>
      <Suspense>{Badge && <Badge />}</Suspense>
    </Link>
  ));
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-brand row">
        <img src={icon} alt="" width={24} height={24} />
        Tablekeep
      </div>
      <button type="button" className="sidebar-search row" onClick={showQuickOpen}>
        <Search />
        <span className="grow">Go to…</span>
        <kbd>{commandKey} K</kbd>
      </button>
      <ul className="sidebar-home">{links.find(({ key }) => key === HOME)}</ul>
      <div className="sidebar-heading row">
        <span className="grow">Connections</span>
        {administrator && (
          <IconButton label="Add connection" icon={Plus} onClick={() => showConnectionForm()} />
        )}
      </div>
      <ul className="sidebar-connections">
        {props.connections.map(({ id, name, enabled, unverified, counts }) => (
          <Link
            key={id}
            to={{ connection: name }}
            current={id === props.connection?.id}
            icon={!enabled ? CirclePause : unverified ? Unplug : Database}
            title={name}
          >
            {!enabled && <span className="muted small">Off</span>}
            {enabled && unverified && <span className="unseen">not verified</span>}
            {administrator && <Count value={counts.needing_action} of="need action" tone="warning" />}
          </Link>
        ))}
        {props.connections.length === 0 && <li className="sidebar-link row muted">None yet</li>}
      </ul>
      <ul className="sidebar-screens">{links.filter(({ key }) => key !== HOME)} </ul>
    </nav>
  );
}

function Link(props: { to: Route; current: boolean; icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <li>
      <button
        type="button"
        className="sidebar-link row"
        aria-current={props.current ? "page" : undefined}
        onClick={() => navigate(props.to)}
      >
        <props.icon />
        <span className="grow truncate" title={props.title}>
          {props.title}
        </span>
        {props.children}
      </button>
    </li>
  );
}
