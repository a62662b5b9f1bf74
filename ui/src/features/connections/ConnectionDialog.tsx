import { useRef, useState } from "react";
import {
  type Address,
  type ConnectionForm,
  type ConnectionOptions,
  type ConnectionRow,
  type EngineForm,
  useAction,
} from "@/api";
import { navigate } from "@/app/route";
import {
  Button,
  counted,
  Dialog,
  FieldRow,
  FileField,
  Notice,
  NumberField,
  SecretField,
  Segmented,
  secretInputFor,
  TextField,
  toast,
} from "@/kit";
import { AddressSections } from "./AddressSections";
import { blankAddress, formOf, suggestedName, withEngine } from "./address";
import { OptionSections } from "./OptionSections";
import { UrlField } from "./UrlField";

export default function ConnectionDialog(props: {
  stored?: ConnectionRow;
  engines: EngineForm[];
  defaults: ConnectionOptions;
  onClose: () => void;
}) {
  const { stored, engines, defaults, onClose } = props;
  const [typedName, setTypedName] = useState("");
  const [readingUrl, setReadingUrl] = useState(false);
  const [form, setForm] = useState<ConnectionForm>({
    address: stored?.address ?? blankAddress(formOf(engines, "postgres")),
    options: stored?.options ?? defaults,
    password: secretInputFor(stored?.password),
    ssh_secret: secretInputFor(stored?.ssh_secret),
  });
  const isCancelled = useRef(false);
  const test = useAction("test_connection", { inlineError: true, stopsOnLeaving: true });
  const save = useAction(stored ? "edit_connection" : "add_connection", {
    inlineError: true,
    stopsOnLeaving: true,
    onDone: ({ name }) => {
      if (isCancelled.current) return toast(`${name} was saved before you cancelled.`, { tone: "warning" });
      if (!stored) navigate({ connection: name });
      onClose();
    },
  });

  function revise(change: (form: ConnectionForm) => ConnectionForm) {
    setForm(change);
    test.reset();
    if (save.error) save.reset();
  }

  const { address } = form;
  const engine = formOf(engines, address.engine);
  const hasCatalogs = engine.sections.includes("catalogs");
  const update = (change: Partial<ConnectionForm>) => revise((before) => ({ ...before, ...change }));
  const updateAddress = (change: Partial<Address>) => update({ address: { ...address, ...change } });
  const name = stored?.name ?? (typedName.trim() || suggestedName(engine, address.database));

  return (
    <Dialog
      title={stored ? `Edit ${stored.name}` : "Add a connection"}
      width={600}
      onClose={() => {
        isCancelled.current = true;
        onClose();
      }}
      error={save.error ?? test.error}
      status={
        test.data && (
          <Notice
            tone={test.data.tables > 0 ? "good" : "warning"}
            title={`Connected to ${test.data.server.version}.`}
          >
            This account can read {counted(test.data.tables, "table")}.
          </Notice>
        )
      }
      secondary={
        <Button
          busy={test.isPending}
          onStop={test.stop}
          disabled={readingUrl}
          onClick={(event) => {
            if (save.error) save.reset();
            if (event.currentTarget.form?.reportValidity()) test.mutate({ name: stored?.name, form });
          }}
        >
          Test connection
        </Button>
      }
      submit={{
        label: stored ? "Save" : "Connect",
        busy: save.isPending,
        disabled: readingUrl,
        run: () => save.mutate({ name, form }),
      }}
    >
      {!stored && (
        <>
          <UrlField engines={engines} onUnsettled={setReadingUrl} onParsed={revise} />
          <Segmented
            label="Engine"
            choices={engines.map(({ engine, title }) => [engine, title] as const)}
            value={address.engine}
            onChange={(chosen) => {
              // Not every engine has these two.
              const { scan_bytes, values_interval_seconds } = defaults;
              const options = { ...form.options, scan_bytes, values_interval_seconds };
              update({ address: withEngine(engines, address, chosen), options });
            }}
          />
        </>
      )}
      {engine.location.kind === "file" ? (
        <FileField
          label="File"
          required
          value={address.database}
          onChange={(database) => updateAddress({ database })}
        />
      ) : (
        <>
          <FieldRow columns="1fr 76px 1fr">
            <TextField
              label="Host"
              required
              value={address.host}
              onChange={(host) => updateAddress({ host })}
            />
            <NumberField
              label="Port"
              max={65535}
              value={address.port}
              onChange={(port) => updateAddress({ port })}
            />
            <TextField
              label={hasCatalogs ? "Catalogs" : "Database"}
              placeholder={hasCatalogs ? "lake/sales,crm" : undefined}
              required
              value={address.database}
              onChange={(database) => updateAddress({ database })}
            />
          </FieldRow>
          <FieldRow>
            <TextField
              label="User"
              hint="It needs only SELECT."
              value={address.user}
              onChange={(user) => updateAddress({ user })}
            />
            <SecretField
              label={hasCatalogs ? "Password or token" : "Password"}
              value={form.password}
              onChange={(password) => update({ password })}
            />
          </FieldRow>
        </>
      )}
      {!stored && (
        <TextField
          label="Name in Tablekeep"
          placeholder={suggestedName(engine, address.database)}
          value={typedName}
          onChange={setTypedName}
        />
      )}
      <div className="stack tight">
        <OptionSections engine={engine} options={form.options} onChange={(options) => update({ options })} />
        <AddressSections
          engine={engine}
          address={address}
          sshSecret={form.ssh_secret}
          onChange={updateAddress}
          onSshSecret={(ssh_secret) => update({ ssh_secret })}
        />
      </div>
    </Dialog>
  );
}
