import { Database } from "lucide-react";
import { useOperation } from "@/api";
import { Starter } from "@/app/FirstRun";
import type { Feature } from "@/app/feature";
import { Button, deferred } from "@/kit";
import { showConnectionForm } from "./dialogs";

const ConnectionMenu = deferred(async () => ({ default: (await import("./controls")).ConnectionMenu }));
const ConnectionNotice = deferred(async () => ({ default: (await import("./controls")).ConnectionNotice }));

function ConnectStarter() {
  const titles = useOperation("engines", {}).data?.map(({ title }) => title);
  const action = (
    <Button variant="primary" onClick={() => showConnectionForm()}>
      Connect a database
    </Button>
  );
  return (
    <Starter icon={Database} title="Your own database" action={action}>
      {titles && `${titles.join(", ")}.`}
    </Starter>
  );
}

export default {
  starters: [{ id: "connect", order: 10, adminOnly: true, component: ConnectStarter }],
  databaseBanners: [{ id: "connection", order: 10, adminOnly: true, component: ConnectionNotice }],
  databaseActions: [{ id: "connection", order: 100, adminOnly: true, component: ConnectionMenu }],
} satisfies Feature;
