import { type KeyboardEvent, useState } from "react";
import { isComposing } from "@/kit";

const MOST_SHOWN = 8;

/** Suggestions under a field. Arrows move, Enter or Tab takes one, and Escape puts them away. */
export function useCompletions(label: string, all: readonly string[], take: (choice: string) => void) {
  const choices = all.slice(0, MOST_SHOWN);
  const [moved, setMoved] = useState({ among: "", to: 0 });
  const among = choices.join("\n");
  const active = moved.among === among ? moved.to : 0;
  const chosen = choices[active];
  function onKeyDown(event: KeyboardEvent) {
    if (chosen === undefined || isComposing(event.nativeEvent) || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined) setMoved({ among, to: (active + step) % choices.length });
    else if (event.key === "Enter" || event.key === "Tab") take(chosen);
    else if (event.key === "Escape") setMoved({ among, to: -1 });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  const list = chosen !== undefined && (
    <div className="completions row wrap" role="listbox" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={choice === chosen}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => take(choice)}
        >
          {choice}
        </button>
      ))}
    </div>
  );
  return { onKeyDown, list };
}
