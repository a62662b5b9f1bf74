import { useState } from "react";
import { type ModelSettings, type SecretInput, useAction, useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import {
  Badge,
  Button,
  type Choices,
  Confirm,
  ErrorNotice,
  FieldRow,
  Form,
  Loaded,
  Notice,
  NumberField,
  Panel,
  SecretField,
  Segmented,
  SelectField,
  secretInputFor,
  showDialog,
  TextField,
  toast,
} from "@/kit";
import { type Preset, presetOf, presets } from "./presets";

const blank: ModelSettings = {
  provider: "openai",
  name: "",
  base_url: null,
  key: { kind: "none" },
  parallel: 4,
  language: "English",
  timeout_seconds: 180,
};

const protocols: Choices<ModelSettings["provider"]> = [
  ["openai", "OpenAI-compatible"],
  ["anthropic", "Anthropic"],
];

export default function ModelPanel() {
  const query = useOperation("model_settings", {});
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
      <Loaded query={query}>{(stored) => <ModelForm key={JSON.stringify(stored)} stored={stored} />}</Loaded>
    </Panel>
  );
}

function ModelForm({ stored }: { stored: ModelSettings | null }) {
  const administrator = useIsAdministrator();
  const [settings, setSettings] = useState(stored ?? blank);
  const [preset, setPreset] = useState(presetOf(settings));
  const [typedKey, setKey] = useState(secretInputFor(stored?.key));
  const test = useAction("test_model", { inlineError: true });
  const save = useAction("set_model", { inlineError: true, onDone: () => toast("Saved the model.") });
  // A saved key goes only to the server that it was entered for.
  const sameServer = stored?.provider === settings.provider && stored.base_url === settings.base_url;
  const key: SecretInput = typedKey.kind === "keep" && !sameServer ? { kind: "none" } : typedKey;

  function update(change: Partial<ModelSettings>) {
    setSettings({ ...settings, ...change });
    test.reset();
    if (save.error) save.reset();
  }

  function choose(chosen: Preset) {
    const { provider, base_url, parallel } = chosen;
    setPreset(chosen);
    setKey({ kind: stored?.key.kind === "keyring" ? "keep" : "none" });
    update({ provider, base_url, parallel });
  }

  return (
    <Form onSubmit={() => save.mutate({ settings, key })}>
      <Segmented
        label="Provider"
        choices={presets.map((preset) => [preset, preset.label])}
        value={preset}
        onChange={choose}
      />
      {settings.base_url !== null && (
        <FieldRow columns="2fr 1fr">
          <TextField
            label="Base URL"
            required
            placeholder="https://host/v1"
            value={settings.base_url}
            onChange={(base_url) => update({ base_url })}
          />
          <SelectField
            label="Protocol"
            choices={protocols}
            value={settings.provider}
            onChange={(provider) => update({ provider })}
          />
        </FieldRow>
      )}
      <FieldRow>
        <TextField
          label="Model name"
          required
          hint={preset.names}
          value={settings.name}
          onChange={(name) => update({ name })}
        />
        <SecretField
          label="API key"
          value={key}
          onChange={(typed) => {
            setKey(typed);
            update({});
          }}
        />
      </FieldRow>
      <FieldRow columns="1fr 1fr 1fr">
        {administrator && (
          <>
            {" "}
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
      {test.isSuccess && <Notice tone="good" title="The model answered." />}
      <div className="row">
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save model
        </Button>
        <Button
          busy={test.isPending}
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
