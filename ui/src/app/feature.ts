import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { ConnectionRow, TableDetail } from "@/api";

export interface Part<Props = object> {
  id: string;
  /** Lowest first, among the parts of its kind from all features. */
  order: number;
  adminOnly?: boolean;
  /** Wrap it in the kit's `deferred` unless the first screen needs it. */
  component: ComponentType<Props>;
}

interface TitledPart<Props = object> extends Part<Props> {
  title: string;
  /** Shown after the title, as a `Count` is. */
  badge?: ComponentType<Props>;
}

export interface DatabaseProps {
  connection: ConnectionRow;
}

export interface TableProps extends DatabaseProps {
  detail: TableDetail;
}

/** What a folder under features/ adds to the window, as the default export of its feature.ts. */
export interface Feature {
  /** In the sidebar and in quick open. `navigate({ screen: id })` opens one. */
  screens?: (TitledPart & { icon: LucideIcon })[];
  /** Each is a `Panel` on the Settings screen. */
  settings?: Part[];
  /** Ways to begin, on the first-run screen. Each is a `Starter`. */
  starters?: Part[];
  databaseTabs?: TitledPart<DatabaseProps>[];
  /** Shown in place of the list, on the tab of verified questions. */
  questionViews?: TitledPart<DatabaseProps>[];
  /** Under the database screen's header. Each is a `Notice`, or nothing. */
  databaseBanners?: Part<DatabaseProps>[];
  /** Buttons in the database screen's header. */
  databaseActions?: Part<DatabaseProps>[];
  /** In the table pane. Each is a `Section`, or nothing. */
  tableSections?: Part<TableProps>[];
  /** While this hook returns true, the administrator's controls are left out. */
  useIsAnalyst?: () => boolean;
}
