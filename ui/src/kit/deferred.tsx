import { type ComponentType, lazy, useState } from "react";

const AFTER_START_MS = 1000;

/**
 * Keeps a component out of the first screen's script, and fetches it soon after. With `lazy` alone it would
 * suspend when first shown, and React holds each fallback for 300 ms.
 */
export function deferred<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let best: ComponentType<Props> = lazy(loadAndKeep);
  async function loadAndKeep() {
    const module = await load();
    best = module.default;
    return module;
  }
  setTimeout(loadAndKeep, AFTER_START_MS);
  return function Deferred(props: Props) {
    // Changing to the loaded one later would lose its state.
    const [Component] = useState(() => best);
    return <Component {...props} />;
  };
}
