import { X } from "lucide-react";
import { useEffect } from "react";
import type { Tone } from "./Badge";
import { Button, IconButton } from "./Button";
import { type Failure, Notice } from "./Notice";
import { createStore } from "./store";

interface Toast {
  text: string;
  tone: Tone;
  /** It is there until it is dismissed, as an error is. */
  stays?: boolean;
  action?: { label: string; run: () => void };
}

const toasts = createStore<Toast[]>([]);
const dismiss = (text: string) => toasts.set(toasts.get().filter((shown) => shown.text !== text));

/** Says that something happened. It leaves by itself, unless it is an error. */
export function toast(
  text: string,
  { tone = "good", stays = tone === "danger", action }: Partial<Omit<Toast, "text">> = {},
) {
  const added = { text, tone, stays, action };
  // News replaces older news, but never an error that may be unread.
  const errors = toasts.get().filter((shown) => shown.stays && shown.text !== text);
  toasts.set([...errors.slice(-2), added]);
  if (!stays) setTimeout(() => toasts.get().includes(added) && dismiss(text), action ? 10_000 : 5000);
}

const AFTER_RELOAD = "toast-after-reload";

/** Starts the page afresh, and then says why. */
export function reloadAndToast(text: string) {
  sessionStorage.setItem(AFTER_RELOAD, text);
  location.reload();
}

function toastAfterReload() {
  const text = sessionStorage.getItem(AFTER_RELOAD);
  sessionStorage.removeItem(AFTER_RELOAD);
  if (text) toast(text, { stays: true });
}

export function toastError({ message, remedy }: Failure) {
  toast(remedy ? `${message} ${remedy}` : message, { tone: "danger" });
}

export function Toasts() {
  useEffect(toastAfterReload, []);
  return (
    <section className="toasts stack tight" aria-label="Notifications" aria-live="polite">
      {toasts.useValue().map(({ text, tone, action }) => (
        <Notice
          key={text}
          tone={tone}
          actions={
            <>
              {action && (
                <Button
                  onClick={() => {
                    dismiss(text);
                    action.run();
                  }}
                >
                  {action.label}
                </Button>
              )}
              <IconButton label="Dismiss" icon={X} onClick={() => dismiss(text)} />
            </>
          }
        >
          {text}
        </Notice>
      ))}
    </section>
  );
}
