import { Eraser, RotateCcw, ScanSearch } from "lucide-react";
import type { ConnectionRow, TableRow } from "@/api";
import { useAnalyze } from "@/features/analysis/useAnalyze";
import type { MenuItem } from "@/kit";
import { showErase } from "./EraseDialog";
import { canAnalyze } from "./groups";

/** The menu for one table or many. Each item takes those of the tables that it applies to. */
export function useTableActions(
  connection: ConnectionRow,
  tables: TableRow[],
  onDone?: () => void,
): MenuItem[] {
  const { analyze } = useAnalyze(connection, onDone);
  const readable = tables.filter(canAnalyze);
  const unavailable = tables.filter((table) => table.state === "unavailable");
  const resettable = tables.filter(
    (table) => table.state !== "unavailable" && table.state !== "not_analyzed",
  );
  return [
    {
      label: "Analyze from scratch",
      icon: ScanSearch,
      disabled: readable.length === 0 || !connection.enabled,
      run: () => analyze(readable, { fresh: true }),
    },
    {
      label: "Reset…",
      icon: RotateCcw,
      danger: true,
      disabled: resettable.length === 0,
      run: () => showErase("reset", connection.name, resettable, onDone),
    },
    {
      label: "Clean up…",
      icon: Eraser,
      danger: true,
      disabled: unavailable.length === 0,
      run: () => showErase("cleanup", connection.name, unavailable, onDone),
    },
  ];
}
