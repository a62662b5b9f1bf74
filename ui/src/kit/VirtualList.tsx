import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";

/** A list of any length whose items differ in height. `itemHeight` is a first guess. */
export function VirtualList<Item>(props: {
  label: string;
  items: readonly Item[];
  itemHeight: number;
  children: (item: Item, index: number) => ReactNode;
}) {
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: props.items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => props.itemHeight,
    overscan: 6,
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
    <section ref={scroller} className="scroll" aria-label={props.label} tabIndex={0}>
      <ol style={{ position: "relative", height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, key, start }) => (
          <li
            key={key}
            ref={virtual.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={props.items.length}
            style={{ position: "absolute", insetInline: 0, top: start }}
          >
            {props.children(props.items[index] as Item, index)}
          </li>
        ))}
      </ol>
    </section>
  );
}
