import { Loader, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import "./Button.css";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger" | "quiet" | "link";
  icon?: LucideIcon;
  /** Ignores presses but keeps the focus, which `disabled` would drop. */
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Loader className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" className="button icon-button" aria-label={label} title={label} {...rest} />;
}
