import { type ReactNode, Suspense } from "react";
import { createStore } from "./store";

const shown = createStore<{ id: number; dialog: ReactNode }[]>([]);
let lastId = 0;

/** Opens a dialog from any handler. It stays until it calls `close`, whatever becomes of its opener. */
export function showDialog(render: (close: () => void) => ReactNode) {
  const id = ++lastId;
  const close = () => shown.set(shown.get().filter((entry) => entry.id !== id));
  shown.set([...shown.get(), { id, dialog: render(close) }]);
}

export function Dialogs() {
  return shown.useValue().map(({ id, dialog }) => <Suspense key={id}>{dialog}</Suspense>);
}
