import { Loader, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";
import "./Button.css";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger" | "quiet" | "link";
  icon?: LucideIcon;
  /** Ignores presses but keeps the focus, which `disabled` would drop. */
  busy?: boolean;
  /** While it is busy, it reads Stop and does this. */
  onStop?: () => void;
}

let lastPressed: EventTarget | undefined;

export function Button({ variant, icon: Icon, busy, children, onClick, onStop, ...rest }: ButtonProps) {
  const stops = busy && onStop !== undefined;
  function press(event: MouseEvent<HTMLButtonElement>) {
    // The first click of a double click can put another button under the pointer, which nobody meant to press.
    const isStray = event.detail > 1 && event.currentTarget !== lastPressed;
    if (stops && event.detail <= 1) onStop();
    if (busy || isStray) return event.preventDefault();
    lastPressed = event.currentTarget;
    onClick?.(event);
  }
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      aria-disabled={(busy && !stops) || undefined}
      onClick={press}
      {...rest}
    >
      {busy ? <Loader className="spin" /> : Icon && <Icon />}
      {stops ? "Stop" : children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" className="button icon-button" aria-label={label} title={label} {...rest} />;
}
