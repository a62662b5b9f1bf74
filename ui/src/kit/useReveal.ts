import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffect } from "react";

/** Keeps the chosen item in sight: a neighbour at the edge, and one from far away in the middle. */
export function useReveal(virtual: Virtualizer<HTMLDivElement, Element>, index: number) {
  useEffect(() => {
    if (index < 0) return;
    const near = virtual.getVirtualItems().some((item) => item.index === index);
    virtual.scrollToIndex(index, { align: near ? "auto" : "center" });
  }, [virtual, index]);
}
