import { Database, MessageSquare } from "lucide-react";
import { useEffect, useRef } from "react";
import { type ConnectionRow, type Conversation, useAction, useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { navigate, useRoute } from "@/app/route";
import { Empty, FieldRow, Loaded, Screen, Scroller, SelectField, useKept } from "@/kit";
import { Composer } from "./Composer";
import { History } from "./History";
import { NoAnswers, TurnView } from "./TurnView";
import "./ask.css";

/** The route's item is a conversation's id or `new`. Without one, what was open last opens again. */
export default function AskScreen() {
  const [last, setLast] = useKept<string | undefined>("open conversation", undefined);
  const item = useRoute().item ?? last;
  useEffect(() => setLast(item), [item, setLast]);
  const connections = useOperation("connections", {});
  const history = useOperation("conversations", {}).data ?? [];
  const openId = history.find(({ id }) => String(id) === item)?.id;
  return (
    <Loaded query={connections}>
      {(all) => (
        <div className="ask">
          <History conversations={history} openId={openId} />
          {openId === undefined ? (
            <NewConversation connections={all.filter(({ enabled }) => enabled)} />
          ) : (
            <OpenConversation key={openId} id={openId} />
          )}
        </div>
      )}
    </Loaded>
  );
}

function NewConversation({ connections }: { connections: ConnectionRow[] }) {
  const route = useRoute();
  const administrator = useIsAdministrator();
  const roles = useOperation("roles", {}).data ?? [];
  const hasModel = useOperation("model_settings", {}).data !== null;
  const [chosenRole, setRole] = useKept<string | null>("asking role", null);
  const role = roles.find(({ name }) => name === chosenRole)?.name ?? null;
  const connection = (connections.find(({ name }) => name === route.connection) ?? connections[0])?.name;
  const start = useAction("start_turn", {
    inlineError: true,
    onDone: (id) => navigate({ screen: "ask", item: String(id) }),
  });
  if (connection === undefined) {
    return (
      <Screen title="Ask">
        <Empty icon={Database} title="Nothing to ask yet">
          {administrator
            ? "Add a connection or turn one on, and analyze its tables."
            : "Your copy has no connection that is on. Team says when it was last synced."}
        </Empty>
      </Screen>
    );
  }
  return (
    <Screen title="Ask">
      <div className="fill">
        <Empty icon={MessageSquare} title={`Ask about ${connection}`}>
          Answers use the table cards and the approved glossary, and show the SQL that they ran. Only you see
          your conversations.
        </Empty>
      </div>
      <Composer
        placeholder="Ask a question"
        start={start}
        question={{ connection, role, conversation: null }}
      >
        {!hasModel && <NoAnswers />}
        {(connections.length > 1 || roles.length > 0) && (
          <FieldRow>
            <SelectField
              label="Connection"
              value={connection}
              choices={connections.map(({ name }) => [name, name])}
              onChange={(name) => navigate({ screen: "ask", item: "new", connection: name })}
            />
            {roles.length > 0 && (
              <SelectField<string | null>
                label="Role"
                value={role}
                choices={[[null, "Every table"], ...roles.map(({ name }): [string, string] => [name, name])]}
                onChange={setRole}
              />
            )}
          </FieldRow>
        )}
      </Composer>
    </Screen>
  );
}

function OpenConversation({ id }: { id: number }) {
  return (
    <Loaded query={useOperation("conversation", { id })}>
      {(loaded) => <Thread conversation={loaded} />}
    </Loaded>
  );
}

function Thread({ conversation }: { conversation: Conversation }) {
  const { id, connection, role, title, turns } = conversation;
  const start = useAction("start_turn", { inlineError: true });
  const stop = useAction("stop_turn");
  const running = turns.find(({ status }) => status === "running");
  const question = { connection, role, conversation: id };
  const list = useFollowEnd(turns.length);
  return (
    <Screen title={title} subtitle={role ? `${connection}, as ${role}` : connection}>
      <Scroller label="Conversation">
        <div ref={list} className="ask-column ask-turns">
          {turns.map((turn) => (
            <TurnView
              // A restore gives an id to another turn, which must not inherit rows that were run again.
              key={`${turn.id} ${turn.asked_at} ${turn.question}`}
              turn={turn}
              asker={conversation}
              onRetry={
                turn === turns.at(-1)
                  ? () => start.mutate({ question: { ...question, text: turn.question } })
                  : undefined
              }
            />
          ))}
        </div>
      </Scroller>
      <Composer
        placeholder="Ask a follow-up"
        start={start}
        question={question}
        onStop={running && (() => stop.mutate({ turn: running.id }))}
      />
    </Screen>
  );
}

/** Follows the last turn as it grows, without pushing its question out of sight or fighting the reader. */
function useFollowEnd(turns: number) {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const scroller = list.current?.parentElement;
    const last = list.current?.children[turns - 1];
    if (!scroller || !last) return;
    const observer = new ResizeObserver(() => last.scrollIntoView({ block: "start" }));
    observer.observe(last);
    const ended = new AbortController();
    ended.signal.addEventListener("abort", () => observer.disconnect());
    for (const gesture of ["wheel", "pointerdown", "keydown"])
      scroller.addEventListener(gesture, () => ended.abort(), { signal: ended.signal, passive: true });
    return () => ended.abort();
  }, [turns]);
  return list;
}
