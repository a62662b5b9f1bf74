import {
  type ModelPreset,
  type ModelSettings,
  type ModelTrial,
  type SecretInput,
  useAction,
  useOperation,
} from "@/api";
import { useIsAdministrator } from "@/app/parts";
import {
  Badge,
  Button,
  Confirm,
  ErrorNotice,
  FieldRow,
  Form,
  Loaded,
  Notice,
  NumberField,
  Panel,
  Remedy,
  SecretField,
  SelectField,
  secretInputFor,
  showDialog,
  TextField,
  toast,
  useKept,
} from "@/kit";
import { ModelName } from "./ModelName";
import { presetOf, withOther } from "./presets";

const blank: ModelSettings = {
  provider: "openai",
  name: "",
  base_url: null,
  key: { kind: "none" },
  parallel: 4,
  language: "English",
  timeout_seconds: 180,
};

export default function ModelPanel() {
  const query = useOperation("model_settings", {});
  const presets = useOperation("model_presets", {});
  return (
    <Panel
      title="Model"
      aside={query.data ? <Badge tone="good">{query.data.name}</Badge> : <Badge>None</Badge>}
    >
      <p className="muted">
        {useIsAdministrator()
          ? "Cards work without a model. With one, analysis adds what each table and column means, and Ask answers."
          : "Ask and Minutes use this model. Cards and glossaries work without one."}
      </p>
      <Loaded query={presets}>
        {(presets) => (
          <Loaded query={query}>
            {(stored) => (
              <ModelForm key={JSON.stringify(stored)} stored={stored} presets={withOther(presets)} />
            )}
          </Loaded>
        )}
      </Loaded>
    </Panel>
  );
}

function ModelForm({ stored, presets }: { stored: ModelSettings | null; presets: ModelPreset[] }) {
  const administrator = useIsAdministrator();
  const basis = JSON.stringify(stored);
  const [settings, setSettings] = useKept("model settings", stored ?? blank, basis);
  const [label, setLabel] = useKept("model provider", presetOf(presets, settings).label, basis);
  const preset = presets.find((preset) => preset.label === label) ?? presetOf(presets, settings);
  const [typedKey, setKey] = useKept<SecretInput | null>("model key", null, basis);
  const test = useAction("test_model", { inlineError: true, stopsOnLeaving: true });
  const save = useAction("set_model", { inlineError: true, onDone: () => toast("Saved the model.") });
  const server = { ...blank, provider: settings.provider, base_url: settings.base_url };
  // A saved key goes only to the server that it was entered for, so the core decides what "keep" keeps.
  const storedKey = useOperation("stored_model_key", { settings: server }, { keepPrevious: true }).data;
  const key: SecretInput = typedKey ?? { kind: "keep" };

  function update(change: Partial<ModelSettings>) {
    setSettings({ ...settings, ...change });
    test.reset();
    if (save.error) save.reset();
  }

  function choose(label: string) {
    const chosen = presets.find((preset) => preset.label === label) ?? preset;
    const { provider, parallel } = chosen;
    setLabel(label);
    setKey(null);
    update({ provider, parallel, base_url: chosen.base_url === null ? "" : null });
  }

  return (
    <Form onSubmit={() => save.mutate({ settings, key })}>
      <FieldRow>
        <SelectField
          label="Provider"
          choices={presets.map(({ label }) => [label, label])}
          value={label}
          onChange={choose}
        />
        <TextField
          label="Base URL"
          required
          placeholder={preset.provider === "azure" ? "https://NAME.openai.azure.com" : "https://host/v1"}
          value={settings.base_url ?? preset.base_url ?? ""}
          onChange={(base_url) => update({ base_url })}
        />
      </FieldRow>
      <FieldRow>
        <SecretField
          label="API key"
          value={typedKey ?? secretInputFor(storedKey)}
          onChange={(typed) => {
            setKey(typed);
            update({});
          }}
        />
        <ModelName
          key={JSON.stringify(server)}
          server={server}
          secret={key}
          hint={preset.hint}
          value={settings.name}
          onChange={(name) => update({ name })}
        />
      </FieldRow>
      <FieldRow columns="1fr 1fr 1fr">
        {administrator && (
          <>
            <TextField
              label="Language of descriptions"
              required
              value={settings.language}
              onChange={(language) => update({ language })}
            />
            <NumberField
              label="Tables at once"
              value={settings.parallel}
              onChange={(parallel) => update({ parallel })}
            />
          </>
        )}
        <NumberField
          label="Timeout (s)"
          value={settings.timeout_seconds}
          onChange={(timeout_seconds) => update({ timeout_seconds })}
        />
      </FieldRow>
      <ErrorNotice error={save.error ?? test.error} />
      {test.data && <Trial {...test.data} />}
      <div className="row">
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save model
        </Button>
        <Button
          busy={test.isPending}
          onStop={test.stop}
          onClick={(event) => event.currentTarget.form?.reportValidity() && test.mutate({ settings, key })}
        >
          Test model
        </Button>
        <span className="grow" />
        {stored && (
          <Button
            variant="quiet"
            onClick={() => showDialog((close) => <RemoveModel name={stored.name} onClose={close} />)}
          >
            Remove model…
          </Button>
        )}
      </div>
    </Form>
  );
}

function Trial({ ask, analysis }: ModelTrial) {
  if (!ask && !analysis) return <Notice tone="good" title="Ask and analysis will work." />;
  const together = ask?.message === analysis?.message;
  const results = together ? { "Ask and analysis": ask } : { Ask: ask, Analysis: analysis };
  return Object.entries(results).map(([use, error]) =>
    error ? (
      <Notice key={use} tone="danger" title={`${use} will not work.`}>
        {error.message} <Remedy text={error.remedy} />
      </Notice>
    ) : (
      <Notice key={use} tone="good" title={`${use} will work.`} />
    ),
  );
}

function RemoveModel({ name, onClose }: { name: string; onClose: () => void }) {
  const clear = useAction("clear_model", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title={`Remove ${name}?`}
      label="Remove model"
      action={clear}
      onConfirm={() => clear.mutate({})}
      onClose={onClose}
    >
      <p>This deletes its settings and its saved key. Cards keep the descriptions that it wrote.</p>
    </Confirm>
  );
}
