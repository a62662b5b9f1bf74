import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";
import "./layout.css";

/** A list of any length whose items differ in height. `itemHeight` is a first guess. */
export function VirtualList<Item>(props: {
  label: string;
  items: readonly Item[];
  itemHeight: number;
  /** A box of fixed height, for a preview in a dialog. */
  framed?: boolean;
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
    <section
      ref={scroller}
      className={props.framed ? "scroll framed-list" : "scroll"}
      aria-label={props.label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
      tabIndex={0}
    >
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
