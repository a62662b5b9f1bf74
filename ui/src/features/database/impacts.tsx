import { CircleAlert, TriangleAlert } from "lucide-react";
import type { Impact } from "@/api";
import { Badge, counted } from "@/kit";

export const withOwner = ({ name, owner }: Impact) => (owner ? `${name} (${owner})` : name);

/** As in "2 terms and 1 question". */
export const countImpacts = (impacts: readonly Impact[]) =>
  ["term", "question"]
    .map((noun) => [impacts.filter(({ kind }) => kind === noun).length, noun] as const)
    .filter(([count]) => count > 0)
    .map(([count, noun]) => counted(count, noun))
    .join(" and ");

const kinds = [
  { broken: true, verb: "Breaks", tone: "danger", icon: CircleAlert },
  { broken: false, verb: "Affects", tone: "warning", icon: TriangleAlert },
] as const;

export function byGravity(impacts: readonly Impact[]) {
  return kinds
    .map((kind) => ({ ...kind, own: impacts.filter(({ broken }) => broken === kind.broken) }))
    .filter(({ own }) => own.length > 0);
}

export function ImpactBadges({ impacts }: { impacts: readonly Impact[] }) {
  return byGravity(impacts).map(({ verb, tone, icon, own }) => (
    <Badge key={verb} tone={tone} icon={icon} title={own.map(withOwner).join("\n")}>
      <span className="truncate">
        {verb} {own.length === 1 && own[0]?.kind === "term" ? own[0].name : countImpacts(own)}
      </span>
    </Badge>
  ));
}
