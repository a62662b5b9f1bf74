import { BadgeCheck, Plus, Upload } from "lucide-react";
import { Suspense, useMemo, useState } from "react";
import { useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { useIsAdministrator, useParts } from "@/app/parts";
import { navigate, useRoute } from "@/app/route";
import {
  Button,
  Checkbox,
  createFilter,
  Empty,
  Loaded,
  Loading,
  SearchBox,
  Segmented,
  showDialog,
  Toolbar,
} from "@/kit";
import { ImportQuestions } from "./ImportQuestions";
import { QuestionDialog } from "./QuestionDialog";
import { QuestionPanes } from "./QuestionPanes";

const LIST = "list";

/** The route's item is the id of a question, or of a view that another feature adds. */
export default function QuestionsTab({ connection }: DatabaseProps) {
  const views = useParts("questionViews");
  const { item } = useRoute();
  const View = views.find(({ id }) => id === item)?.component;
  const administrator = useIsAdministrator();
  const [typed, setTyped] = useState("");
  const [attentionOnly, setAttentionOnly] = useState(false);
  const [chosen, choose] = useState(Number(item) || undefined);
  const query = useOperation("verified_questions", { connection: connection.name });
  const filter = useMemo(
    () => createFilter(query.data ?? [], (row) => `${row.question} ${row.sql}`),
    [query.data],
  );
  const shown = filter(typed).filter((row) => !attentionOnly || row.state !== "verified");
  const add = () =>
    showDialog((close) => <QuestionDialog connection={connection.name} onSaved={choose} onClose={close} />);
  const importFile = () =>
    showDialog((close) => <ImportQuestions connection={connection.name} onClose={close} />);
  return (
    <>
      <Toolbar>
        {views.length > 0 && (
          <Segmented
            label="View"
            value={View ? item : LIST}
            choices={[[LIST, "Questions"], ...views.map(({ id, title }) => [id, title] as const)]}
            onChange={(item) => navigate({ tab: "questions", item })}
          />
        )}
        {!View && (
          <>
            <SearchBox label="Filter questions" placeholder="Filter" value={typed} onChange={setTyped} />
            <Checkbox label="Needing attention" value={attentionOnly} onChange={setAttentionOnly} />
            <span className="grow" />
            {administrator && (
              <>
                <Button icon={Upload} onClick={importFile}>
                  Import
                </Button>
                <Button variant="primary" icon={Plus} onClick={add}>
                  New question
                </Button>
              </>
            )}
          </>
        )}
      </Toolbar>
      <div className="fill">
        {View ? (
          <Suspense fallback={<Loading />}>
            <View connection={connection} />
          </Suspense>
        ) : (
          <Loaded query={query}>
            {(rows) =>
              rows.length > 0 ? (
                <QuestionPanes rows={shown} chosen={chosen} onChoose={choose} />
              ) : (
                <Empty icon={BadgeCheck} title="No verified questions yet">
                  {administrator
                    ? "Save a question with the SQL that answers it. Models get it as an example, and checks tell you when it can no longer be trusted."
                    : "Your administrator publishes them. You can offer one from an answer in Ask."}
                </Empty>
              )
            }
          </Loaded>
        )}
      </div>
    </>
  );
}
