import { formatAgo } from "./format";
import { createStore } from "./store";

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const clock = createStore(0);
setInterval(() => clock.set(clock.get() + 1), 30_000);

/** How long ago, kept current, with the exact time as its tooltip. */
export function Ago({ at }: { at: string }) {
  clock.useValue();
  return (
    <time dateTime={at} title={exact.format(new Date(at))}>
      {formatAgo(at, Date.now())}
    </time>
  );
}
