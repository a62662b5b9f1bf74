import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./Button";
import { Form } from "./Form";
import { isComposing } from "./keys";
import { ErrorNotice, type Failure, Notice } from "./Notice";
import "./Dialog.css";

interface ModalProps {
  title: string;
  onClose: () => void;
  width?: number;
  /** Whether a click beside it closes it. Off for forms, whose input it would lose. */
  light?: boolean;
  /** Whether it closed by going somewhere else, where the focus then follows. */
  hasNavigated?: () => boolean;
  /** Called on Escape. True keeps it open. */
  holdsEscape?: () => boolean;
  children: ReactNode;
}

/** An opener that is gone or disabled by now would send the keyboard back to the top of the sidebar. */
function restoreFocus(opener: HTMLElement | null) {
  const list = document.querySelector<HTMLElement>("main :is([role=grid], [role=listbox])");
  for (const target of [opener, list, document.querySelector("main")])
    if (document.activeElement === document.body) target?.focus();
}

/** A bare modal surface, open for as long as it is rendered. */
export function Modal(props: ModalProps) {
  const { title, onClose, width = 480, light, hasNavigated, holdsEscape, children } = props;
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className="dialog"
          style={{ width }}
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => (isComposing(event) || holdsEscape?.()) && event.preventDefault()}
          onInteractOutside={(event) => light || event.preventDefault()}
          onCloseAutoFocus={() => restoreFocus(hasNavigated?.() ? null : opener)}
        >
          <Radix.Title hidden>{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps extends Omit<ModalProps, "light"> {
  /** Without it the dialog only shows something. */
  submit?: { label: string; run: () => void; busy?: boolean; disabled?: boolean; danger?: boolean };
  /** For a dialog whose changes apply at once, so that there is nothing to cancel. */
  staysOpen?: boolean;
  error?: Failure | null;
  /** Stays in sight above the buttons. */
  status?: ReactNode;
  /** Goes at the start of the row of buttons. */
  secondary?: ReactNode;
}

export function Dialog({ submit, staysOpen, error, status, secondary, children, ...modal }: DialogProps) {
  const [typing, setTyping] = useState<"none" | "begun" | "warned">("none");
  function holdsEscape() {
    // While it is busy, Escape is how the work is stopped.
    const wouldLose = typing === "begun" && submit !== undefined && !submit.busy && !staysOpen;
    if (wouldLose) setTyping("warned");
    return wouldLose;
  }
  return (
    <Modal {...modal} light={!submit} holdsEscape={holdsEscape}>
      <Form
        className="fill"
        onInput={() => setTyping("begun")}
        onSubmit={() => submit && !submit.busy && !submit.disabled && submit.run()}
      >
        <h2 className="dialog-title">{modal.title}</h2>
        <div className="dialog-body stack">{children}</div>
        <div className="dialog-footer stack">
          {error ? <ErrorNotice error={error} /> : status}
          {typing === "warned" && (
            <Notice tone="warning">Press Escape again to discard what you entered.</Notice>
          )}
          <div className="row">
            {secondary}
            <span className="grow" />
            <Button onClick={modal.onClose}>{submit && !staysOpen ? "Cancel" : "Close"}</Button>
            {submit && (
              <Button
                type="submit"
                variant={submit.danger ? "danger" : "primary"}
                busy={submit.busy}
                disabled={submit.disabled}
              >
                {submit.label}
              </Button>
            )}
          </div>
        </div>
      </Form>
      <div className="dialog-close">
        <IconButton label="Close dialog" icon={X} tabIndex={-1} onClick={modal.onClose} />
      </div>
    </Modal>
  );
}

interface ConfirmProps extends Omit<ModalProps, "light"> {
  /** Names the act, as in "Remove connection". */
  label: string;
  action: { isPending: boolean; error: Failure | null };
  onConfirm: () => void;
}

/** Asks before something is deleted. The children name what will go. */
export function Confirm({ label, action, onConfirm, ...rest }: ConfirmProps) {
  return (
    <Dialog
      submit={{ label, run: onConfirm, busy: action.isPending, danger: true }}
      error={action.error}
      {...rest}
    />
  );
}
