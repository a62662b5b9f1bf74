/** Runs `work` one at a time. All calls made during a run share the single run that follows it. */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let latest = Promise.resolve();
  let waiting = false;
  function start() {
    waiting = false;
    return work();
  }
  return () => {
    if (!waiting) latest = latest.then(start, start);
    waiting = true;
    return latest;
  };
}
