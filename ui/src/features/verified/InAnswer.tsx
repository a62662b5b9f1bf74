import { BadgeCheck, Send, Shuffle } from "lucide-react";
import { useState } from "react";
import { type MatchKind, type QuestionDraft, useAction, useOperation, type VerifiedMatch } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import {
  Ago,
  Badge,
  Button,
  CodeBlock,
  Dialog,
  type Look,
  Notice,
  showDialog,
  TextField,
  toast,
} from "@/kit";
import { QuestionDialog } from "./QuestionDialog";

const kinds: Record<MatchKind, Look> = {
  verified: { label: "Verified", icon: BadgeCheck, tone: "good" },
  adapted: { label: "Adapted", icon: Shuffle, tone: "accent" },
};

export function MatchBadge({ kind }: { kind: MatchKind }) {
  const { label, icon, tone } = kinds[kind];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

export function MatchNotice({ match }: { match: VerifiedMatch }) {
  const { icon, tone } = kinds[match.kind];
  return (
    <Notice tone={tone} icon={icon}>
      {match.kind === "verified" ? "This is the SQL of" : "Adapted from"} “{match.question}”, which{" "}
      {match.approved_by} approved <Ago at={match.approved_at} />.
      {match.literals.map(({ from, to }) => (
        <div key={`${from}\n${to}`}>
          <code>{to}</code> in place of <code>{from}</code>
        </div>
      ))}
    </Notice>
  );
}

/** Only a publication in a database carries anything back to its administrator. */
export function Offer({ connection, draft }: { connection: string; draft: QuestionDraft }) {
  const administrator = useIsAdministrator();
  const copy = useOperation("following", {}).data;
  if (!administrator && !copy?.in_database) return null;
  const Form = administrator ? QuestionDialog : OfferDialog;
  return (
    <Button
      variant="quiet"
      icon={administrator ? BadgeCheck : Send}
      onClick={() => showDialog((close) => <Form connection={connection} start={draft} onClose={close} />)}
    >
      {administrator ? "Save as verified…" : "Offer as verified…"}
    </Button>
  );
}

function OfferDialog(props: { connection: string; start: QuestionDraft; onClose: () => void }) {
  const { connection, start, onClose } = props;
  const [question, setQuestion] = useState(start.question);
  const offer = useAction("offer_question", {
    inlineError: true,
    onDone() {
      onClose();
      toast("Sent to your administrator for review.");
    },
  });
  return (
    <Dialog
      title="Offer a verified question"
      width={640}
      submit={{
        label: "Send for review",
        run: () => offer.mutate({ connection, draft: { ...start, question } }),
        busy: offer.isPending,
      }}
      error={offer.error}
      onClose={onClose}
    >
      <TextField label="Question" required value={question} onChange={setQuestion} />
      <CodeBlock text={start.sql} />
      <p className="muted small">Your administrator gets these two, and nothing else of the conversation.</p>
    </Dialog>
  );
}
