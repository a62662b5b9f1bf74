import { QueryClient } from "@tanstack/react-query";
import { listen } from "@tauri-apps/api/event";
import { coalesce } from "./coalesce";

// The core is in this process, so neither the network's state nor a retry can change its answer.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: Number.POSITIVE_INFINITY },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

/** Reads again whatever is on screen, and forgets the rest. */
export const refresh = coalesce(async () => {
  queryClient.removeQueries({ type: "inactive" });
  const stored = queryClient.getQueryCache().findAll({ predicate: (query) => !query.meta?.once });
  // A read that is under way may have begun before the change.
  await Promise.allSettled(stored.map((query) => query.promise));
  await queryClient.invalidateQueries({ predicate: (query) => !query.meta?.once });
});

/** Takes the results that came inside the page, so that the first screen has nothing to wait for. */
export function takeFirstScreen() {
  const element = document.getElementById("first-screen");
  for (const [operation, result] of Object.entries(JSON.parse(element?.textContent ?? "{}")))
    queryClient.setQueryData([operation, {}], result);
  element?.replaceChildren();
}

/** Keeps the screen true to the workspace, whichever process writes to it. */
export async function followWorkspace(): Promise<void> {
  await listen("workspace-changed", refresh);
  // What was read before then may have missed a change.
  await refresh();
}
