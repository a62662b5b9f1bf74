import { homeDir } from "@tauri-apps/api/path";
import { open, save } from "@tauri-apps/plugin-dialog";
import { ChevronsUpDown, FolderOpen, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useState } from "react";
import { Button } from "./Button";
import { fullPath } from "./fullPath";
import "./Form.css";

interface FieldProps<Value> {
  label: string;
  hint?: ReactNode;
  value: Value;
  onChange: (value: Value) => void;
}

type Native<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "value" | "onChange">;

/** A label and a hint around any control, which spreads the attributes that it is handed. */
function Field(props: {
  label: string;
  hint?: ReactNode;
  children: (control: { id: string; className: string; "aria-describedby"?: string }) => ReactNode;
}) {
  const id = useId();
  const hintId = props.hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      {props.children({ id, className: "input", "aria-describedby": hintId })}
      {props.hint && (
        <p id={hintId} className="muted small">
          {props.hint}
        </p>
      )}
    </div>
  );
}

/** Names and addresses must arrive as typed. */
const verbatim = { autoComplete: "off", autoCorrect: "off", autoCapitalize: "off", spellCheck: false };

interface TextFieldProps extends FieldProps<string>, Native<"input"> {
  action?: ReactNode;
  /** Shows dots except while it is edited, as for a URL with a password. */
  holdsSecret?: boolean;
}

export function TextField({ label, hint, onChange, action, holdsSecret, ...rest }: TextFieldProps) {
  const [editing, setEditing] = useState(false);
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <div className="row">
          <input
            {...control}
            {...verbatim}
            type={holdsSecret && !editing ? "password" : "text"}
            onFocus={() => setEditing(true)}
            onBlur={() => setEditing(false)}
            onChange={(event) => onChange(event.target.value)}
            {...rest}
          />
          {action}
        </div>
      )}
    </Field>
  );
}

export function TextArea({ label, hint, onChange, ...rest }: FieldProps<string> & Native<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <textarea {...control} rows={3} onChange={(event) => onChange(event.target.value)} {...rest} />
      )}
    </Field>
  );
}

/** A whole number. While the field is empty its value is NaN, and the form cannot be submitted. */
export function NumberField({
  value,
  onChange,
  ...rest
}: FieldProps<number> & Native<"input"> & { action?: ReactNode }) {
  return (
    <TextField
      type="number"
      required
      min={1}
      value={Number.isNaN(value) ? "" : String(value)}
      onChange={(text) => onChange(text === "" ? Number.NaN : Number(text))}
      {...rest}
    />
  );
}

/** A path that can be typed or chosen in the system's picker, and is given in full. `saveAs` suggests a new file's name. */
export function FileField({
  folder,
  saveAs,
  onPicked,
  ...rest
}: TextFieldProps & {
  folder?: boolean;
  saveAs?: string;
  /** Follows `onChange` when the path comes from the picker, where it may be the same one again. */
  onPicked?: (path: string) => void;
}) {
  const [home, setHome] = useState("");
  useEffect(() => void homeDir().then(setHome), []);
  const [typed, setTyped] = useState({ text: "", path: "" });
  const text = typed.path === rest.value ? typed.text : rest.value;
  function type(text: string) {
    const path = fullPath(text, home);
    setTyped({ text, path });
    rest.onChange(path);
  }
  async function choose() {
    const path = saveAs
      ? await save({ defaultPath: saveAs })
      : await open({ title: rest.label, directory: folder, defaultPath: rest.value || undefined });
    if (!path) return;
    rest.onChange(path);
    onPicked?.(path);
  }
  const action = (
    <Button icon={FolderOpen} disabled={rest.readOnly} onClick={choose}>
      Choose…
    </Button>
  );
  const hint =
    text.trim() === rest.value || rest.holdsSecret ? (
      rest.hint
    ) : (
      <>
        That is <code className="prose">{rest.value}</code>. {rest.hint}
      </>
    );
  return <TextField action={action} {...rest} hint={hint} value={text} onChange={type} />;
}

export type Choices<Value> = readonly (readonly [value: Value, label: string])[];

export function SelectField<Value>(props: FieldProps<Value> & { choices: Choices<Value> }) {
  const { label, hint, value, onChange, choices } = props;
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <div className="select">
          <select
            {...control}
            value={choices.findIndex(([choice]) => choice === value)}
            onChange={(event) => {
              const chosen = choices[event.target.selectedIndex];
              if (chosen) onChange(chosen[0]);
            }}
          >
            {choices.map(([choice, name], index) => (
              <option key={String(choice)} value={index}>
                {name}
              </option>
            ))}
          </select>
          <ChevronsUpDown />
        </div>
      )}
    </Field>
  );
}

/** One of a few choices, all in sight. */
export function Segmented<Value>(props: Omit<FieldProps<Value>, "hint"> & { choices: Choices<Value> }) {
  const group = useId();
  return (
    <fieldset className="segmented" aria-label={props.label}>
      {props.choices.map(([choice, name]) => (
        <label key={name}>
          <input
            type="radio"
            name={group}
            checked={choice === props.value}
            onChange={() => props.onChange(choice)}
          />
          <span>{name}</span>
        </label>
      ))}
    </fieldset>
  );
}

export function Checkbox({ label, hint, value, onChange }: FieldProps<boolean>) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
      {hint && <span className="muted small">{hint}</span>}
    </label>
  );
}

export function SearchBox({ label, onChange, ...rest }: Omit<FieldProps<string>, "hint"> & Native<"input">) {
  return (
    <div className="search-box">
      <Search />
      <input
        className="input"
        aria-label={label}
        placeholder={label}
        {...verbatim}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </div>
  );
}
