import { CircleCheck, CircleX, Info, type LucideIcon } from "lucide-react";
import type { Diagnosis, Health } from "@/api";
import { Badge, Remedy, type Tone } from "@/kit";
import "./Diagnoses.css";

const marks: Record<Health, { label: string; tone: Tone; icon: LucideIcon }> = {
  ok: { label: "OK", tone: "good", icon: CircleCheck },
  note: { label: "Note", tone: "neutral", icon: Info },
  problem: { label: "Problem", tone: "danger", icon: CircleX },
};

export function Diagnoses({ diagnoses }: { diagnoses: Diagnosis[] }) {
  return (
    <ul className="diagnoses">
      {diagnoses.map(({ subject, health, message, remedy }) => (
        <li key={subject}>
          <Badge tone={marks[health].tone} icon={marks[health].icon}>
            {marks[health].label}
          </Badge>
          <strong>{subject}</strong>
          <span>
            {message}{" "}
            <span className="muted">
              <Remedy text={remedy} />
            </span>
          </span>
        </li>
      ))}
    </ul>
  );
}
