import { type SecretInput, type SecretPlace, useOperation } from "@/api";
import { Button } from "./Button";
import { TextField } from "./fields";

/** The keyring entry is for the field alone, which looks whether it is still there. The core ignores it. */
type Input = SecretInput & { entry?: string };

/** The input that leaves a stored secret as it is. */
export function secretInputFor(stored: SecretPlace | undefined): Input {
  if (stored?.kind === "environment") return stored;
  return stored?.kind === "keyring" ? { kind: "keep", entry: stored.entry } : { kind: "none" };
}

const placeholders: Partial<Record<SecretInput["kind"], string>> = {
  keep: "Saved in the keyring",
  in_url: "Taken from the URL",
};

/** A password or key, bound for the keyring, or the name of the environment variable that holds it. */
export function SecretField(props: { label: string; value: Input; onChange: (value: SecretInput) => void }) {
  const { label, value, onChange } = props;
  const { entry } = value;
  const isMissing = useOperation("is_secret_missing", entry ? { entry } : null, { once: true }).data;
  const change = (text: string, to: SecretInput) => (
    <Button variant="link" onClick={() => onChange(to)}>
      {text}
    </Button>
  );
  if (value.kind === "environment") {
    return (
      <TextField
        label={`${label} variable`}
        required
        value={value.variable}
        onChange={(variable) => onChange({ kind: "environment", variable })}
        hint={<>Only its name is stored. {change("Use the keyring", { kind: "none" })}</>}
      />
    );
  }
  return (
    <TextField
      label={label}
      type="password"
      placeholder={isMissing ? "Not in the keyring. Enter it again" : placeholders[value.kind]}
      value={value.kind === "value" ? value.value : ""}
      onChange={(typed) => onChange({ kind: "value", value: typed })}
      hint={
        <>
          {value.kind === "keep" ? <>{change("Forget it", { kind: "none" })} ·</> : "Kept in the keyring."}{" "}
          {change("Use a variable", { kind: "environment", variable: "" })}
        </>
      }
    />
  );
}
