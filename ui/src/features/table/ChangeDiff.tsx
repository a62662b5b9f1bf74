import type { TableProps } from "@/app/feature";
import { Section } from "@/kit";
import { diffRows, type Side } from "./diff";
import { FlagColumns } from "./FlagColumns";

export default function ChangeDiff(props: TableProps) {
  const { row, view } = props.detail;
  if (row.changes.length === 0) return null;
  function codesOnCard(column: string, group?: string) {
    const codes = view?.card.columns.find(({ name }) => name === column)?.values.codes?.values ?? [];
    return codes.filter((code) => code.group === group).map((code) => code.value);
  }
  return (
    <Section title="What changed" actions={<FlagColumns {...props} />}>
      <div className="diff">
        <table className="plain-table">
          <thead>
            <tr>
              <th>Column</th>
              <th>Before</th>
              <th>After</th>
            </tr>
          </thead>
          <tbody>
            {diffRows(row.changes, codesOnCard).map(({ column, what, before, after }) => (
              <tr key={`${column}\0${what}`}>
                <td>
                  <code>{column}</code>
                  <div className="muted small">{what}</div>
                </td>
                <Cell side={before} mark="del" />
                <Cell side={after} mark="ins" />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

function Cell({ side: { same, differs }, mark: Mark }: { side: Side; mark: "ins" | "del" }) {
  return (
    <td className="mono">
      {same} {differs && <Mark>{differs}</Mark>}
      {!same && !differs && <span className="muted">—</span>}
    </td>
  );
}
