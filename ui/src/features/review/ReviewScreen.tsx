import { ListX } from "lucide-react";
import { useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { navigate, useRoute } from "@/app/route";
import { scopes } from "@/features/glossary/entry";
import { RecentNotes } from "@/features/notes/RecentNotes";
import { WaitingQuestions } from "@/features/verified/WaitingQuestions";
import { Button, Count, Loaded, Screen, showDialog, Tabs } from "@/kit";
import { Queue } from "./Queue";
import { RejectedDialog } from "./RejectedDialog";
import { useWaiting } from "./useWaiting";

export default function ReviewScreen() {
  const administrator = useIsAdministrator();
  const { item } = useRoute();
  const waiting = useWaiting();
  const scope = administrator && item !== "personal" ? "organization" : "personal";
  const query = useOperation("candidates", { scope });
  const tabs = scopes
    .filter(([id]) => administrator || id === "personal")
    .map(([id, title]) => ({
      id,
      title,
      badge: <Count value={waiting[id]} />,
      content: <Loaded query={query}>{(candidates) => <Queue scope={id} candidates={candidates} />}</Loaded>,
    }));
  const questions = {
    id: "questions",
    title: "Questions",
    badge: <Count value={waiting.questions} />,
    content: <WaitingQuestions />,
  };
  const others = administrator
    ? [questions, { id: "notes", title: "Recent notes", content: <RecentNotes /> }]
    : [];
  const other = others.find(({ id }) => id === item);
  const rejected = (
    <Button
      icon={ListX}
      onClick={() => showDialog((close) => <RejectedDialog scope={scope} onClose={close} />)}
    >
      Show rejected
    </Button>
  );
  return (
    <Screen
      title="Review"
      subtitle="A candidate reaches no prompt until it is approved."
      actions={!other && rejected}
    >
      <Tabs
        label="Review lists"
        tabs={[...tabs, ...others]}
        value={other?.id ?? scope}
        onChange={(item) => navigate({ screen: "review", item })}
      />
    </Screen>
  );
}
