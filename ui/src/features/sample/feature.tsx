import { Rocket, Store } from "lucide-react";
import { useAction, useOperation } from "@/api";
import { Starter } from "@/app/FirstRun";
import type { DatabaseProps, Feature } from "@/app/feature";
import { navigate } from "@/app/route";
import { Button, Notice, Panel, toast } from "@/kit";

const ABOUT = "A small SQLite database with terse column names, code tables and a payroll.";

function AddShop() {
  const add = useAction("add_sample_shop", { onDone: ({ name }) => navigate({ connection: name }) });
  return (
    <Button busy={add.isPending} onClick={() => add.mutate({})}>
      Try the sample shop
    </Button>
  );
}

function ShopStarter() {
  return (
    <Starter icon={Store} title="A sample shop" action={<AddShop />}>
      {ABOUT}
    </Starter>
  );
}

function ShopSettings() {
  if (useOperation("sample_shop", {}).data !== null) return null;
  return (
    <Panel title="Sample shop" actions={<AddShop />}>
      <p className="muted">{ABOUT}</p>
    </Panel>
  );
}

function ReleaseBanner({ connection }: DatabaseProps) {
  const shop = useOperation("sample_shop", {}).data;
  const release = useAction("release_sample_shop", {
    onDone: () => toast("The shop has changed. Press Check now to see what Tablekeep finds."),
  });
  if (shop?.connection !== connection.name || shop.released) return null;
  const ready = connection.counts.not_analyzed === 0;
  const action = (
    <Button icon={Rocket} disabled={!ready} busy={release.isPending} onClick={() => release.mutate({})}>
      Ship a release
    </Button>
  );
  return (
    <Notice tone="accent" icon={Store} title="This is the sample shop." actions={action}>
      {ready ? "Now" : "Analyze its tables, then"} ship a release that adds RETURN_YN and a status code, and
      removes the payroll.
    </Notice>
  );
}

export default {
  starters: [{ id: "sample", order: 20, adminOnly: true, component: ShopStarter }],
  settings: [{ id: "sample", order: 100, adminOnly: true, component: ShopSettings }],
  databaseBanners: [{ id: "sample", order: 90, adminOnly: true, component: ReleaseBanner }],
} satisfies Feature;
