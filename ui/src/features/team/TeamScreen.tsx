import { type CopyStatus, useAction, useOperation } from "@/api";
import { navigate, useRoute } from "@/app/route";
import { RolesPanel } from "@/features/roles/RolesPanel";
import { Button, Confirm, deferred, Loaded, Panel, Screen, showDialog, Tabs } from "@/kit";
import { CopyAge } from "./CopyAge";
import FollowDialog from "./FollowDialog";
import { People } from "./People";
import { Publications } from "./Publications";

const UsageTab = deferred(() => import("@/features/usage/UsageTab"));

export default function TeamScreen() {
  const tabs = [
    { id: "sharing", title: "Sharing", content: <Sharing /> },
    { id: "usage", title: "Usage", content: <UsageTab /> },
  ];
  return (
    <Screen
      title="Team"
      subtitle="People call a server under a role, or follow the cards and terms published for one."
    >
      <Tabs
        label="Team"
        tabs={tabs}
        value={useRoute().tab}
        onChange={(tab) => navigate({ screen: "team", tab })}
      />
    </Screen>
  );
}

function Sharing() {
  return (
    <div className="scroll page stack">
      <Loaded query={useOperation("following", {})}>
        {(copy) =>
          copy ? (
            <Following copy={copy} />
          ) : (
            <>
              <RolesPanel />
              <People />
              <Publications />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function Following({ copy }: { copy: CopyStatus }) {
  const actions = (
    <>
      <Button onClick={() => showDialog((close) => <FollowDialog onClose={close} />)}>Change…</Button>
      <Button onClick={() => showDialog((close) => <Unfollow onClose={close} />)}>Stop following…</Button>
    </>
  );
  return (
    <Panel title="Your copy" actions={actions}>
      <p>{copy.from}</p>
      <CopyAge />
      <p className="muted">
        {copy.in_database
          ? "Table notes are shared with your team, except those marked as only on this machine. Nothing else goes to it unless you suggest it."
          : "A file goes one way, so the notes that you add stay on this machine."}
      </p>
    </Panel>
  );
}

function Unfollow({ onClose }: { onClose: () => void }) {
  const unfollow = useAction("unfollow", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title="Stop following?"
      label="Stop following"
      action={unfollow}
      onConfirm={() => unfollow.mutate({})}
      onClose={onClose}
    >
      <p>
        This erases the followed cards, their notes, the organization glossary and your logins. Your
        conversations, with their answers, and your own glossary stay.
      </p>
    </Confirm>
  );
}
