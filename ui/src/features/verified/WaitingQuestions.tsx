import { BadgeCheck } from "lucide-react";
import { useState } from "react";
import { useOperation } from "@/api";
import { Empty, Loaded } from "@/kit";
import { QuestionPanes } from "./QuestionPanes";

export function WaitingQuestions() {
  const [chosen, choose] = useState<number>();
  return (
    <Loaded query={useOperation("waiting_questions", {})}>
      {(rows) =>
        rows.length > 0 ? (
          <QuestionPanes rows={rows} chosen={chosen} onChoose={choose} />
        ) : (
          <Empty icon={BadgeCheck} title="No question is waiting">
            An analyst can offer one from an answer in Ask.
          </Empty>
        )
      }
    </Loaded>
  );
}
