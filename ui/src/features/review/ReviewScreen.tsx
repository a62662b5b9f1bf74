import { useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { navigate, useRoute } from "@/app/route";
import { scopes } from "@/features/glossary/entry";
import { Count, Loaded, Screen, Tabs } from "@/kit";
import { Queue } from "./Queue";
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
  return (
    <Screen title="Review" subtitle="A candidate reaches no prompt until it is approved.">
      <Tabs
        label="Review lists"
        tabs={tabs}
        value={scope}
        onChange={(item) => navigate({ screen: "review", item })}
      />
    </Screen>
  );
}
