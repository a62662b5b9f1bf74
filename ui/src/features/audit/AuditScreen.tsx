import { ScrollText } from "lucide-react";
import { useMemo, useState } from "react";
import { type AuditRow, type Flags, useOperation } from "@/api";
import { entryTexts } from "@/features/glossary/entry";
import { Badge, createFilter, Empty, Loaded, Screen, SearchBox, Toolbar, VirtualList } from "@/kit";
import "./audit.css";

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const actions = {
  add: ["Added", "good"],
  edit: ["Edited", "accent"],
  delete: ["Deleted", "danger"],
  flag: ["Flag changed", "warning"],
  declare: ["Join declared", "good"],
  reject: ["Join rejected", "danger"],
  withdraw: ["Join left to analysis", "neutral"],
  accept: ["Signal accepted", "warning"],
  deprecate: ["Table deprecated", "warning"],
  keep: ["Table kept in use", "neutral"],
  approve: ["Approved", "good"],
} as const;

const word = (flag: boolean | null) => (flag === null ? "Automatic" : flag ? "Yes" : "No");
const flagTexts = {
  Personal: (flags: Flags) => word(flags.personal),
  "Code column": (flags: Flags) => word(flags.code),
  "Marks which rows count": (flags: Flags) => word(flags.marks_rows ?? null),
};

function differences<T>(texts: Record<string, (of: T) => string | null>, before: T | null, after: T | null) {
  return Object.entries(texts)
    .map(([name, read]) => ({ name, old: (before && read(before)) || "", now: (after && read(after)) || "" }))
    .filter(({ old, now }) => old !== now);
}

export default function AuditScreen() {
  const query = useOperation("audit", {});
  const [typed, setTyped] = useState("");
  const shown = useMemo(
    () =>
      createFilter(query.data ?? [], (row) => [row.subject, row.before?.term, row.actor, row.via].join(" ")),
    [query.data],
  )(typed);
  return (
    <Screen
      title="Audit log"
      subtitle="Every change to the organization's glossary and verified questions, to flags, joins, deprecations and people. Nothing here can be edited."
    >
      <Toolbar>
        <SearchBox label="Filter by term, column or person" value={typed} onChange={setTyped} />
      </Toolbar>
      <Loaded query={query}>
        {(rows) =>
          shown.length > 0 ? (
            <VirtualList label="Changes" items={shown} itemHeight={70}>
              {(row) => <Change row={row} />}
            </VirtualList>
          ) : (
            <Empty icon={ScrollText} title={rows.length > 0 ? "No change matches" : "No changes yet"}>
              Each addition, edit and deletion is kept here.
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Change({ row: { at, actor, action, subject, via, before, after, flags } }: { row: AuditRow }) {
  const [label, tone] = actions[action];
  const changed = flags
    ? differences(flagTexts, flags.before, flags.after)
    : differences(entryTexts, before, after).filter(({ name }) => name !== "Term" || action === "edit");
  return (
    <div className="audit-row stack tight">
      <div className="row">
        <Badge tone={tone}>{label}</Badge>
        <strong className="grow truncate">{subject}</strong>
        <span className="muted small">
          {[actor, via, times.format(new Date(at))].filter(Boolean).join(" · ")}
        </span>
      </div>
      <dl>
        {changed.map(({ name, old, now }) => (
          <div key={name}>
            <dt className="muted small">{name}</dt>
            <dd className="prose">
              {old && <del>{old}</del>}
              {old && now && " "}
              {now && <ins>{now}</ins>}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
