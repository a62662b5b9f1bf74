import { useQueries } from "@tanstack/react-query";
import { BookOpen, Database, type LucideIcon, Table2 } from "lucide-react";
import { type KeyboardEvent, useId, useMemo, useRef, useState } from "react";
import { call, type GlossaryScope, type TableRow, useOperation } from "@/api";
import { termRoute } from "@/features/glossary/entry";
import {
  createFilter,
  fold,
  isComposing,
  isEnter,
  Modal,
  qualified,
  SearchBox,
  StateBadge,
  showDialog,
} from "@/kit";
import { useParts } from "./parts";
import { navigate, type Route } from "./route";
import "./QuickOpen.css";

const MOST_SHOWN = 12;

interface Place {
  title: string;
  where: string;
  icon: LucideIcon;
  route: Route;
  table?: TableRow;
  /** Other words that find it. */
  aliases?: string[];
}

export function showQuickOpen() {
  showDialog((close) => <QuickOpen onClose={close} />);
}

const lists = (results: { data?: Place[] }[]) => results.flatMap((result) => result.data ?? []);

function useTablePlaces(connections: string[]): Place[] {
  const places = async (connection: string) =>
    (await call("tables", { connection })).map((table) => ({
      title: qualified(table),
      where: connection,
      icon: Table2,
      route: { connection, table },
      table,
    }));
  return useQueries({
    queries: connections.map((name) => ({ queryKey: ["places", name], queryFn: () => places(name) })),
    combine: lists,
  });
}

function useTermPlaces(scope: GlossaryScope, where: string): Place[] {
  const terms = useOperation("glossary", { scope }).data;
  return useMemo(
    () =>
      terms?.map((row) => ({
        title: row.term,
        where,
        icon: BookOpen,
        route: termRoute(row),
        aliases: row.synonyms,
      })) ?? [],
    [terms, where],
  );
}

function QuickOpen({ onClose }: { onClose: () => void }) {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [moved, setMoved] = useState(0);
  const connections = useOperation("connections", {}).data?.map(({ name }) => name) ?? [];
  const pages: Place[] = [
    ...connections.map((name) => ({
      title: name,
      where: "Connection",
      icon: Database,
      route: { connection: name },
    })),
    ...useParts("screens").map(({ id, title, icon }) => ({
      title,
      where: "Screen",
      icon,
      route: { screen: id },
    })),
  ];
  const tables = useTablePlaces(connections);
  const shared = useTermPlaces("organization", "Glossary");
  const personal = useTermPlaces("personal", "Personal glossary");
  const find = useMemo(
    () =>
      createFilter([...shared, ...personal, ...tables], (place) =>
        [place.title, ...(place.aliases ?? [place.where])].join(" "),
      ),
    [tables, shared, personal],
  );
  const shown = [
    ...createFilter(pages, (place) => place.title)(typed),
    ...closestFirst(find(typed), fold(typed.trim())),
  ].slice(0, MOST_SHOWN);
  const cursor = Math.min(moved, shown.length - 1);

  const went = useRef(false);

  function go(place: Place | undefined) {
    if (!place) return;
    went.current = true;
    navigate(place.route);
    onClose();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isEnter(event)) go(shown[cursor]);
    else if (step && shown.length > 0 && !isComposing(event.nativeEvent))
      setMoved((cursor + step + shown.length) % shown.length);
    else return;
    event.preventDefault();
  }

  return (
    <Modal title="Quick open" width={580} light hasNavigated={() => went.current} onClose={onClose}>
      <div className="quick-open">
        <SearchBox
          label="Go to a table, term, connection or screen"
          role="combobox"
          aria-expanded={shown.length > 0}
          aria-controls={id}
          aria-activedescendant={shown.length > 0 ? `${id}-${cursor}` : undefined}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setMoved(0);
          }}
          onKeyDown={onKeyDown}
        />
        <div id={id} role="listbox" aria-label="Places" hidden={shown.length === 0}>
          {shown.map((place, index) => (
            // biome-ignore lint/a11y: the search box holds the focus and handles the keys
            <div
              key={`${place.where}/${place.table?.id ?? place.title}`}
              id={`${id}-${index}`}
              role="option"
              className="row"
              aria-selected={index === cursor}
              onMouseMove={() => setMoved(index)}
              onClick={() => go(place)}
            >
              <place.icon className="muted" />
              <span className="truncate">{place.title}</span>
              {place.table && place.table.state !== "analyzed" && <StateBadge state={place.table.state} />}
              <span className="quick-open-where muted small">{place.where}</span>
            </div>
          ))}
        </div>
        {shown.length === 0 && <p className="muted">Nothing has that name. Try a part of it.</p>}
      </div>
    </Modal>
  );
}

/** What has exactly that name, then what starts with it, then the rest. */
function closestFirst(places: readonly Place[], typed: string): Place[] {
  const ranks: [Place[], Place[], Place[]] = [[], [], []];
  for (const place of places) {
    const name = (place.table?.table ?? place.title).toLowerCase();
    ranks[name === typed ? 0 : name.startsWith(typed) ? 1 : 2].push(place);
  }
  return ranks.flat();
}
