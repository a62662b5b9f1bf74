import { useEffect, useEffectEvent } from "react";

/** Hears keys anywhere in the window, unless a dialog or a menu is open. `letter` holds on any keyboard layout. */
export function useWindowKeys(hear: (event: KeyboardEvent, letter: string) => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (document.querySelector("[role=dialog], [role=menu]")) return;
    const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
    hear(event, letter.toLowerCase());
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}

/** Runs `action` on Ctrl or Cmd with the letter. */
export function useShortcut(letter: string, action: () => void) {
  useWindowKeys((event, typed) => {
    if (!(event.ctrlKey || event.metaKey) || typed !== letter) return;
    event.preventDefault();
    action();
  });
}
