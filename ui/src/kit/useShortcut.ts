import { useEffect, useEffectEvent } from "react";

/** Runs `action` on Ctrl or Cmd with the letter, on any keyboard layout, unless a dialog is open. */
export function useShortcut(letter: string, action: () => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const typed = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
    if (!(event.ctrlKey || event.metaKey) || typed.toLowerCase() !== letter) return;
    if (document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
