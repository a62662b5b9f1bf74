import { useAction, useOperation } from "@/api";
import { Button, FieldRow, Form, NumberField, Panel, toast, useKept } from "@/kit";

export default function CapPanel() {
  const stored = useOperation("glossary_cap", {}).data;
  const [typed, setTyped] = useKept<number | undefined>("glossary cap", undefined, String(stored));
  const save = useAction("set_glossary_cap", { onDone: () => toast("Saved the limit.") });
  const cap = typed ?? stored ?? Number.NaN;
  return (
    <Panel title="Glossary">
      <Form onSubmit={() => save.mutate({ cap })}>
        <FieldRow columns="260px">
          <NumberField
            label="Most entries that one question loads"
            max={100}
            value={cap}
            onChange={setTyped}
            action={
              <Button type="submit" busy={save.isPending}>
                Save limit
              </Button>
            }
          />
        </FieldRow>
      </Form>
    </Panel>
  );
}
