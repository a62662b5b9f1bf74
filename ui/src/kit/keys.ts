import type { KeyboardEvent as ReactKeyboardEvent } from "react";

/** WebKit ends a composition before it reports the key that ended it, which then has only code 229 to show. */
export function isComposing(event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Enter, unless it only confirms what an input method is composing. */
export function isEnter(event: ReactKeyboardEvent): boolean {
  return event.key === "Enter" && !isComposing(event.nativeEvent);
}

export const commandKey = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
