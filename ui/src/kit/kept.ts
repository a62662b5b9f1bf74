import { useState } from "react";
import { createStore } from "./store";

const kept = new Map<string, { basis: string; store: unknown }>();

/**
 * Like `useState`, for work in progress: it is there again when a component asks for the same key, until the window
 * closes. Work that began from something stored names that as its `basis`, and starts again when it changes.
 */
export function useKept<Value>(key: string, initial: Value, basis = "") {
  if (kept.get(key)?.basis !== basis) kept.set(key, { basis, store: createStore(initial) });
  const store = kept.get(key)?.store as ReturnType<typeof createStore<Value>>;
  return [store.useValue(), store.set] as const;
}

/** A text that outlasts the window too. It is outside the workspace, so it must hold nothing of a database. */
export function useRemembered(key: string) {
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  function change(next: string) {
    localStorage.setItem(key, next);
    setText(next);
  }
  return [text, change] as const;
}
