import { Plus, X } from "lucide-react";
import { useMemo, useState } from "react";
import { type Card, type CardView, useAction, useOperation } from "@/api";
import { Button, type Choices, Dialog, FieldRow, qualified, SelectField, toast } from "@/kit";
import { TableField } from "./TableField";

type Pair = { own: string; theirs: string };
const UNCHOSEN: Pair = { own: "", theirs: "" };

const choices = (card?: Card): Choices<string> => [
  ["", "Choose…"],
  ...(card?.columns ?? []).map(({ name }) => [name, name] as const),
];

export function DeclareJoin({
  connection,
  view,
  onClose,
}: {
  connection: string;
  view: CardView;
  onClose: () => void;
}) {
  const [typed, setTyped] = useState("");
  const [pairs, setPairs] = useState([UNCHOSEN]);
  const { data } = useOperation("tables", { connection });
  const analyzed = useMemo(() => (data ?? []).filter((row) => row.analyzed_at), [data]);
  const namesakes = analyzed.filter((row) => row.table === typed);
  const table =
    analyzed.find((row) => qualified(row) === typed) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  const target = useOperation("table_detail", table ? { connection, table: table.id } : null).data?.view;
  const save = useAction("declare_join", {
    inlineError: true,
    onDone: (join) => {
      onClose();
      if (join?.unmatched && join.unmatched.rows === join.unmatched.of)
        toast("Declared, but no row finds a match.", { tone: "warning" });
    },
  });
  const change = (at: number, part: Partial<Pair>) =>
    setPairs(pairs.map((pair, place) => (place === at ? { ...pair, ...part } : pair)));
  function run() {
    if (!target) return;
    save.mutate({
      connection,
      ends: [
        { table: view.name, columns: pairs.map(({ own }) => own) },
        { table: target.name, columns: pairs.map(({ theirs }) => theirs) },
      ],
    });
  }
  const isWhole = target && pairs.every(({ own, theirs }) => own && theirs);
  return (
    <Dialog
      title={`Declare a join from ${qualified(view.name)}`}
      width={540}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Declare", busy: save.isPending, disabled: !isWhole, run }}
    >
      <TableField
        label="To table"
        hint="Any analyzed table, this one included. The join replaces what was inferred for the same columns."
        tables={analyzed}
        value={typed}
        onChange={(text) => {
          setTyped(text);
          setPairs(pairs.map((pair) => ({ ...pair, theirs: "" })));
        }}
      />
      {pairs.map(({ own, theirs }, at) => (
        <FieldRow key={at}>
          <SelectField
            label={at === 0 ? "Column" : `Column ${at + 1}`}
            choices={choices(view.card)}
            value={own}
            onChange={(own) => change(at, { own })}
          />
          <SelectField
            label={at === 0 ? "Refers to" : `Column ${at + 1} refers to`}
            choices={choices(target?.card)}
            value={theirs}
            onChange={(theirs) => change(at, { theirs })}
          />
        </FieldRow>
      ))}
      <div className="row">
        <Button variant="quiet" icon={Plus} onClick={() => setPairs([...pairs, UNCHOSEN])}>
          Add a column
        </Button>
        {pairs.length > 1 && (
          <Button variant="quiet" icon={X} onClick={() => setPairs(pairs.slice(0, -1))}>
            Remove the last
          </Button>
        )}
      </div>
    </Dialog>
  );
}
