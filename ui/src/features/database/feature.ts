import type { Feature } from "@/app/feature";
import { CheckNow } from "./CheckNow";
import { TablesTab } from "./TablesTab";

export default {
  databaseTabs: [{ id: "tables", title: "Tables", order: 10, component: TablesTab }],
  databaseActions: [{ id: "check", order: 90, adminOnly: true, component: CheckNow }],
} satisfies Feature;
