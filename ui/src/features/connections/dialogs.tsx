import { type ConnectionRow, call } from "@/api";
import { deferred, showDialog, toastError } from "@/kit";

const ConnectionDialog = deferred(() => import("./ConnectionDialog"));

/** Edits `stored`, or adds a connection. */
export function showConnectionForm(stored?: ConnectionRow) {
  call("default_connection_options", {}).then(
    (defaults) =>
      showDialog((close) => <ConnectionDialog stored={stored} defaults={defaults} onClose={close} />),
    toastError,
  );
}
