import type { Feature } from "@/app/feature";
import { deferred } from "@/kit";
import { CheckNow } from "./CheckNow";

const TablesTab = deferred(async () => ({ default: (await import("./TablesTab")).TablesTab }));

export default {
  databaseTabs: [{ id: "tables", title: "Tables", order: 10, component: TablesTab }],
  databaseActions: [{ id: "check", order: 90, adminOnly: true, component: CheckNow }],
} satisfies Feature;
