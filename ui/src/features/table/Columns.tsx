import { KeyRound, Lock, Pencil } from "lucide-react";
import { useState } from "react";
import type { Card, CardColumn } from "@/api";
import type { TableProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import {
  Badge,
  Bar,
  Button,
  Count,
  counted,
  createFilter,
  formatShare,
  IconButton,
  SearchBox,
  Section,
  showDialog,
} from "@/kit";
import { CodeValues } from "./CodeValues";
import { shownValue } from "./diff";
import { EditColumn } from "./editDialogs";
import { FlagColumns, WORTH_A_FILTER } from "./FlagColumns";

const FIRST_SHOWN = 60;

/** One kind covers several shapes: XML is withheld as JSON is, and geometry as binary. */
function withheldAs({ withheld, shape }: CardColumn): string {
  const reason = withheld === "personal" ? withheld : (shape ?? "withheld");
  return reason.charAt(0).toUpperCase() + reason.slice(1);
}

const isSampled = ({ rows, sampled_rows }: Card) =>
  sampled_rows > 0 && (!rows || rows.estimated || rows.count > sampled_rows);

export default function Columns({ connection, detail }: TableProps) {
  const [typed, setTyped] = useState("");
  const [most, setMost] = useState(FIRST_SHOWN);
  const administrator = useIsAdministrator();
  const card = detail.view?.card;
  if (!card) return <Unread connection={connection} detail={detail} />;
  const description = (column: CardColumn) =>
    detail.edits.columns[column.name]?.description ?? column.meaning ?? column.comment;
  const columns = createFilter(
    card.columns,
    (column) => `${column.name} ${description(column) ?? ""}`,
  )(typed);
  const sampled = isSampled(card);
  const edit = (column: CardColumn) =>
    showDialog((close) => (
      <EditColumn connection={connection} detail={detail} column={column} onClose={close} />
    ));
  return (
    <Section
      title="Columns"
      aside={<Count value={card.columns.length} />}
      actions={
        card.columns.length > WORTH_A_FILTER && (
          <SearchBox label="Filter columns" value={typed} onChange={setTyped} />
        )
      }
    >
      {sampled && (
        <p className="muted small">
          Ranges, frequent values and shares of nulls are from a sample of {counted(card.sampled_rows, "row")}
          .
        </p>
      )}
      <ul>
        {columns.slice(0, most).map((column) => (
          <li key={column.name} className="card-column">
            <div className="row">
              <Heading card={card} column={column} />
              {administrator && (
                <IconButton label={`Edit ${column.name}`} icon={Pencil} onClick={() => edit(column)} />
              )}
            </div>
            {description(column) && <p className="prose">{description(column)}</p>}
            <Values column={column} sampled={sampled} />
          </li>
        ))}
      </ul>
      {columns.length === 0 && <p className="muted">No column matches.</p>}
      {columns.length > most && (
        <Button onClick={() => setMost(Infinity)}>
          Show {counted(columns.length - most, "more column")}
        </Button>
      )}
    </Section>
  );
}

function Unread(props: TableProps) {
  const { row, edits } = props.detail;
  const flagged = Object.keys(edits.columns).filter((name) => edits.columns[name]?.personal);
  return (
    <Section title="Columns" aside={<Count value={row.column_count} />} actions={<FlagColumns {...props} />}>
      <p className="prose muted">
        {flagged.length > 0 ? `Flagged as personal: ${flagged.join(", ")}.` : "None has been read yet."}
      </p>
    </Section>
  );
}

function Heading({ card, column }: { card: Card; column: CardColumn }) {
  const { name, data_type, withheld, null_share } = column;
  return (
    <>
      <div className="card-column-name row wrap grow">
        <strong className="mono">{name}</strong>
        <code className="muted">{data_type}</code>
        {card.primary_key.includes(name) && <Badge icon={KeyRound}>Key</Badge>}
        {card.unique_keys.some((key) => key.length === 1 && key[0] === name) && <Badge>Unique</Badge>}
        {column.values.codes && <Badge tone="accent">Code</Badge>}
        {column.doubtful && (
          <Badge icon={Lock} title="Only its pattern is stored, and the values that many share">
            Doubtful
          </Badge>
        )}
        {withheld && (
          <Badge
            icon={Lock}
            tone={withheld === "personal" ? "warning" : "neutral"}
            title="Its values are never stored"
          >
            {withheldAs(column)}
          </Badge>
        )}
      </div>
      {null_share !== null && null_share > 0 && (
        <span className="null-share row muted small number">
          {formatShare(null_share)} null
          <Bar share={null_share} />
        </span>
      )}
    </>
  );
}

function Values({ column, sampled }: { column: CardColumn; sampled: boolean }) {
  const { shape, withheld, values } = column;
  const inBadge = withheld && withheldAs(column).toLowerCase() === shape?.toLowerCase();
  const { range, frequent, codes, json } = values;
  const where = sampled ? " in the sample" : "";
  const seen =
    range && range[0] === range[1]
      ? [`one value seen${where}: ${shownValue(range[0])}`]
      : [
          range && `${shownValue(range[0])} to ${shownValue(range[1])}${where}`,
          frequent.length > 0 && `often ${frequent.map(([value]) => shownValue(value)).join(", ")}`,
        ];
  const facts = [!inBadge && shape, ...(codes ? [] : seen)].filter(Boolean);
  return (
    <>
      {facts.length > 0 && <p className="prose muted small">{facts.join(" · ")}</p>}
      {json && (
        <p className="prose muted small">
          Keys: <code>{json.keys.map(({ path, types }) => `${path} ${types.join("|")}`).join(", ")}</code>
          {json.partial && ", and others"}
        </p>
      )}
      {codes && <CodeValues codes={codes} />}
    </>
  );
}
