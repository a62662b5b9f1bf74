import { type ConnectionRow, call, type TableRow, useAction } from "@/api";
import { deferred, showDialog, toastError } from "@/kit";

const ConfirmAnalysis = deferred(() => import("./ConfirmAnalysis"));

/** An analysis that would use a model, or whose scans are billed, is confirmed first. Any other starts at once. */
export function useAnalyze({ name: connection, address }: ConnectionRow, onStarted?: () => void) {
  const start = useAction("start_analysis", { onDone: onStarted });
  function analyze(tables: readonly TableRow[], { fresh = false } = {}) {
    Promise.all([call("model_settings", {}), call("engines", {})]).then(([model, engines]) => {
      const isBilled = engines.some(
        ({ engine, sections }) => engine === address.engine && sections.includes("billing"),
      );
      const request = {
        connection,
        tables: { chosen: tables.map(({ id }) => id) },
        fresh,
        without_model: !model,
      };
      if (!model && !isBilled) return start.mutate({ request });
      showDialog((close) => (
        <ConfirmAnalysis
          request={request}
          tables={tables}
          isBilled={isBilled}
          onStarted={onStarted}
          onClose={close}
        />
      ));
    }, toastError);
  }
  return { analyze, busy: start.isPending };
}
