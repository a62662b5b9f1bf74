import { useLastingAction, useOperation } from "@/api";
import { EncodingField } from "@/features/glossary/EncodingField";
import { NoModel } from "@/features/model/NoModel";
import {
  Button,
  CodeBlock,
  CopyButton,
  Disclosure,
  ErrorNotice,
  FieldRow,
  FileField,
  Form,
  Panel,
  Screen,
  Scroller,
  useKept,
} from "@/kit";
import { Markdown } from "@/kit/Markdown";

export default function MinutesScreen() {
  const [path, setPath] = useKept("transcript", "");
  const [encoding, setEncoding] = useKept<string | null>("transcript encoding", null);
  const context = useOperation("minutes_context", path ? { path, encoding } : null, { once: true });
  // Minutes belong to their transcript, so they never show under another one.
  const write = useLastingAction("write_minutes", path, { inlineError: true });
  const hasModel = useOperation("model_settings", {}).data !== null;
  const minutes = write.data?.minutes;
  const hints = context.data?.hints ?? [];
  return (
    <Screen title="Minutes" subtitle="From a meeting's transcript, spelled as your glossaries spell.">
      <Scroller label="Transcript and minutes" className="page stack">
        {!hasModel && <NoModel>Minutes are written by a model.</NoModel>}
        <Panel title="Transcript">
          <Form onSubmit={() => write.mutate({ path, encoding })}>
            <FieldRow columns="3fr 1fr">
              <FileField
                label="File"
                hint="Text, WebVTT or SubRip."
                readOnly={write.isPending}
                value={path}
                onChange={setPath}
                onPicked={(picked) => {
                  if (picked !== path) return;
                  write.reset();
                  context.refetch();
                }}
              />
              <EncodingField value={encoding} onChange={setEncoding} />
            </FieldRow>
            {context.data && (
              <>
                <p>
                  {hints.length > 0
                    ? `Misheard forms found: ${hints.map(({ heard, term }) => `“${heard}” → ${term}`).join(", ")}.`
                    : "No misheard form was found."}
                </p>
                <Disclosure title="What the model is told">
                  <CodeBlock text={context.data.system} />
                </Disclosure>
              </>
            )}
            <ErrorNotice error={context.error ?? write.error} />
            <div className="row">
              <Button
                type="submit"
                variant="primary"
                disabled={!context.data || !hasModel}
                busy={write.isPending}
                onStop={write.stop}
              >
                Write minutes
              </Button>
            </div>
          </Form>
        </Panel>
        {minutes && (
          <Panel title="Minutes" actions={<CopyButton text={minutes} />}>
            <Markdown text={minutes} />
            <p className="muted small">Minutes are not stored. Copy them before you quit.</p>
          </Panel>
        )}
      </Scroller>
    </Screen>
  );
}
