import { ArrowUp, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Question, useAction } from "@/api";
import { Button, ErrorNotice, isEnter, useKept } from "@/kit";

const MOST_LINES = 8;

interface ComposerProps {
  placeholder: string;
  question: Omit<Question, "text">;
  start: ReturnType<typeof useAction<"start_turn">>;
  /** Given while an answer is being written. */
  onStop?: () => void;
  children?: ReactNode;
}

export function Composer({ placeholder, question, start, onStop, children }: ComposerProps) {
  const [text, setText] = useKept(`question in ${question.conversation}`, "");
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);
  function send() {
    if (onStop || start.isPending || !text.trim()) return;
    // A question that is refused stays in the box, and `start` has the reason.
    start.mutateAsync({ question: { ...question, text } }).then(
      () => setText(""),
      () => {},
    );
    box.current?.focus();
  }
  return (
    <div className="ask-column ask-footer stack">
      {children}
      <ErrorNotice error={start.error} />
      <div className="composer">
        <textarea
          ref={box}
          aria-label="Question"
          placeholder={placeholder}
          rows={Math.min(Math.max(text.split("\n").length, 2), MOST_LINES)}
          value={text}
          readOnly={start.isPending}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            send();
          }}
        />
        {onStop ? (
          <Button
            icon={Square}
            onClick={() => {
              onStop();
              box.current?.focus();
            }}
          >
            Stop
          </Button>
        ) : (
          <Button
            variant="primary"
            icon={ArrowUp}
            busy={start.isPending}
            disabled={!text.trim()}
            onClick={send}
          >
            Send
          </Button>
        )}
      </div>
    </div>
  );
}
