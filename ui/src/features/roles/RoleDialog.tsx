import { useState } from "react";
import { type Role, useAction, useOperation } from "@/api";
import {
  Checkbox,
  type Choices,
  counted,
  Dialog,
  Notice,
  qualifier,
  SelectField,
  TextArea,
  TextField,
  VirtualList,
} from "@/kit";

export const patternsOf = (role: Role) =>
  role.allow.map(({ connection, tables }) => `${connection}/${tables}`);

const nameChoices: Choices<boolean | null> = [
  [null, "As each connection says"],
  [true, "Shown"],
  [false, "Masked"],
];

function parse(text: string) {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const parts = lines.map((line) => /^([^/]+)\/(.+)$/.exec(line));
  const allow = parts.flatMap((part) =>
    part?.[1] && part[2] ? [{ connection: part[1], tables: part[2] }] : [],
  );
  return { allow, invalid: lines.find((_, index) => !parts[index]) };
}

export function RoleDialog({ stored, onClose }: { stored?: Role; onClose: () => void }) {
  const [name, setName] = useState(stored?.name ?? "");
  const [patterns, setPatterns] = useState(stored ? patternsOf(stored).join("\n") : "");
  const [sample_rows, setSampleRows] = useState(stored?.sample_rows ?? false);
  const [show_names, setShowNames] = useState(stored?.show_names ?? null);
  const { allow, invalid } = parse(patterns);
  const matched =
    useOperation(
      "preview_role",
      { role: { name: "", allow, sample_rows: false, show_names: null } },
      { keepPrevious: true },
    ).data ?? [];
  const save = useAction(stored ? "edit_role" : "add_role", { inlineError: true, onDone: onClose });
  const run = () => save.mutate({ role: { name, allow, sample_rows, show_names } });
  return (
    <Dialog
      title={stored ? `Edit ${stored.name}` : "Add a role"}
      width={560}
      submit={{ label: "Save role", run, busy: save.isPending, disabled: Boolean(invalid) }}
      error={save.error}
      status={invalid && <Notice tone="warning">Write “{invalid}” as connection/pattern.</Notice>}
      onClose={onClose}
    >
      {!stored && <TextField label="Name" required value={name} onChange={setName} />}
      <TextArea
        label="Tables"
        required
        rows={3}
        placeholder="shop/ORD*"
        hint="One connection/pattern a line. * matches any run of characters, in table or schema.table."
        value={patterns}
        onChange={setPatterns}
      />
      <SelectField
        label="People's names over MCP"
        hint="Secrets, id numbers, emails and phones stay masked."
        choices={nameChoices}
        value={show_names}
        onChange={setShowNames}
      />
      <Checkbox
        label="Publish sample rows"
        hint="They were read with your account."
        value={sample_rows}
        onChange={setSampleRows}
      />
      <strong role="status">
        This role gets {counted(matched.filter((table) => table.usable).length, "table")}.
      </strong>
      <VirtualList framed label="Matching tables" items={matched} itemHeight={26}>
        {({ connection, usable, ...name }) => (
          <div className="row">
            <span className="grow truncate">
              <span className="muted">
                {connection}/{qualifier(name)}
              </span>
              {name.table}
            </span>
            {!usable && <span className="muted small">Not usable now</span>}
          </div>
        )}
      </VirtualList>
    </Dialog>
  );
}
