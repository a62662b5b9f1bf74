import { lazy } from "react";
import { type ConnectionRow, type TableRow, useAction, useOperation } from "@/api";
import { showDialog } from "@/kit";

const ConfirmAnalysis = lazy(() => import("./ConfirmAnalysis"));

/** An analysis that would use a model is confirmed first. Any other starts at once. */
export function useAnalyze({ name: connection }: ConnectionRow, onStarted?: () => void) {
  const model = useOperation("model_settings", {}).data;
  const start = useAction("start_analysis", { onDone: onStarted });
  function analyze(tables: readonly TableRow[], { fresh = false } = {}) {
    const request = {
      connection,
      tables: { chosen: tables.map(({ id }) => id) },
      fresh,
      without_model: model === null,
    };
    if (request.without_model) start.mutate({ request });
    else
      showDialog((close) => (
        <ConfirmAnalysis request={request} tables={tables} onStarted={onStarted} onClose={close} />
      ));
  }
  return { analyze, busy: start.isPending };
}
