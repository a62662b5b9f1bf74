import { type ConnectionRow, call, type TableRow, useAction } from "@/api";
import { deferred, showDialog, toastError } from "@/kit";

const ConfirmAnalysis = deferred(() => import("./ConfirmAnalysis"));

/** An analysis that would use a model is confirmed first. Any other starts at once. */
export function useAnalyze({ name: connection }: ConnectionRow, onStarted?: () => void) {
  const start = useAction("start_analysis", { onDone: onStarted });
  function analyze(tables: readonly TableRow[], { fresh = false } = {}) {
    call("model_settings", {}).then((model) => {
      const request = {
        connection,
        tables: { chosen: tables.map(({ id }) => id) },
        fresh,
        without_model: !model,
      };
      if (!model) return start.mutate({ request });
      showDialog((close) => (
        <ConfirmAnalysis request={request} tables={tables} onStarted={onStarted} onClose={close} />
      ));
    }, toastError);
  }
  return { analyze, busy: start.isPending };
}
