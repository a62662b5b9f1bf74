import type { TableName } from "@/api";
import { createStore, tableName } from "@/kit";

export interface Route {
  /** A feature's screen. Without one, the database screen shows. */
  screen?: string;
  /** What to open on that screen, in its own terms. */
  item?: string;
  connection?: string;
  tab?: string;
  table?: TableName;
}

/** The screen that the window opens on. */
export const HOME = "overview";

const route = createStore<Route>({ screen: HOME });

export const useRoute = route.useValue;

/** The connection stays the same unless `to` names another, so that any screen can start from it. */
export function navigate(to: Route) {
  route.set({ connection: route.get().connection, ...to });
}

export function openTable(connection: string, table: TableName) {
  navigate({ connection, table: tableName(table) });
}
