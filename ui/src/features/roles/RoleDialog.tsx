import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type AppError, call, type Role, refresh, useOperation } from "@/api";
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
  toast,
  VirtualList,
} from "@/kit";
import { useLogins } from "./logins";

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
  // A new role is saved before its logins are tried, so a second try edits it.
  const [saved, setSaved] = useState(stored?.name);
  const logins = useLogins(saved, new Set(matched.map(({ connection }) => connection)));
  const save = useMutation<string[], AppError>({
    mutationFn: async () => {
      const role = { name: saved ?? name, allow, sample_rows, show_names };
      const { name: savedName } = await call(saved ? "edit_role" : "add_role", { role });
      setSaved(savedName);
      return logins.save(savedName);
    },
    onSuccess: async (warnings) => {
      await refresh();
      onClose();
      if (warnings.length > 0) toast(warnings.join(" "), { tone: "warning", stays: true });
    },
  });
  const run = () => save.mutate();
  return (
    <Dialog
      title={saved ? `Edit ${saved}` : "Add a role"}
      width={560}
      submit={{ label: "Save role", run, busy: save.isPending, disabled: Boolean(invalid) }}
      error={save.error}
      status={invalid && <Notice tone="warning">Write “{invalid}” as connection/pattern.</Notice>}
      onClose={onClose}
    >
      {!saved && <TextField label="Name" required value={name} onChange={setName} />}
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
      {logins.fields}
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
