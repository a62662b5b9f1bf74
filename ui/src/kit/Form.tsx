import { ChevronRight } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { isEnter } from "./keys";
import "./Form.css";

/** Submits on Enter, or Ctrl/Cmd-Enter in a text area, but never during an input method's composition. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        if (!isEnter(event)) {
          if (event.target instanceof HTMLInputElement) event.preventDefault();
        } else if (event.ctrlKey || event.metaKey) {
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }
      }}
      // A field that the browser refuses has to be in sight for its message to show.
      onInvalidCapture={(event) => (event.target as Element).closest("details")?.setAttribute("open", "")}
      {...rest}
    />
  );
}

/** Fields side by side. `columns` is a CSS grid template, and equal widths if left out. */
export function FieldRow({ columns, children }: { columns?: string; children: ReactNode }) {
  return (
    <div className="field-row" style={{ gridTemplateColumns: columns }}>
      {children}
    </div>
  );
}

/** A section that starts closed. `status` tells what is inside without opening it. */
export function Disclosure(props: { title: string; status?: ReactNode; children: ReactNode }) {
  return (
    <details className="disclosure">
      <summary className="row">
        <ChevronRight />
        <span className="grow">{props.title}</span>
        <span className="muted small truncate">{props.status}</span>
      </summary>
      <div className="stack">{props.children}</div>
    </details>
  );
}
