import { useState } from "react";

const KEY = "files-folder";

/** The folder that export and apply share, as it was last typed. */
export function useLastFolder() {
  const [folder, setFolder] = useState(() => localStorage.getItem(KEY) ?? "");
  function change(next: string) {
    localStorage.setItem(KEY, next);
    setFolder(next);
  }
  return [folder, change] as const;
}
