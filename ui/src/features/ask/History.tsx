import { Plus, Trash2 } from "lucide-react";
import { type ConversationRow, useAction } from "@/api";
import { navigate } from "@/app/route";
import { Ago, Button, Confirm, counted, IconButton, showDialog } from "@/kit";

export function History({ conversations, openId }: { conversations: ConversationRow[]; openId?: number }) {
  const remove = (doomed: ConversationRow[]) =>
    showDialog((close) => <Delete doomed={doomed} onClose={close} />);
  return (
    <nav className="ask-history" aria-label="Conversations">
      <Button icon={Plus} onClick={() => navigate({ screen: "ask", item: "new" })}>
        New conversation
      </Button>
      <ul className="scroll">
        {conversations.map((one) => (
          <li key={one.id} className="row">
            <button
              type="button"
              className="grow"
              aria-current={one.id === openId}
              onClick={() => navigate({ screen: "ask", item: String(one.id) })}
            >
              <div className="truncate">{one.title}</div>
              <div className="truncate muted small">
                {one.connection} · <Ago at={one.last_asked_at} />
              </div>
            </button>
            <IconButton label={`Delete ${one.title}`} icon={Trash2} onClick={() => remove([one])} />
          </li>
        ))}
        {conversations.length === 0 && (
          <li className="muted small">Your conversations will be listed here.</li>
        )}
      </ul>
      {conversations.length > 1 && (
        <Button variant="quiet" icon={Trash2} onClick={() => remove(conversations)}>
          Delete all
        </Button>
      )}
    </nav>
  );
}

function Delete({ doomed, onClose }: { doomed: ConversationRow[]; onClose: () => void }) {
  const action = useAction("delete_conversations", { inlineError: true, onDone: onClose });
  const what = doomed.length === 1 ? `“${doomed[0]?.title}”` : counted(doomed.length, "conversation");
  return (
    <Confirm
      title="Delete from history?"
      label="Delete"
      action={action}
      onConfirm={() => action.mutate({ ids: doomed.map(({ id }) => id) })}
      onClose={onClose}
    >
      <p className="prose">This deletes {what} for good, with every answer and result.</p>
    </Confirm>
  );
}
