import type { SecretInput, SecretPlace } from "@/api";
import { Button } from "./Button";
import { TextField } from "./fields";

/** The input that leaves a stored secret as it is. */
export function secretInputFor(stored: SecretPlace | undefined): SecretInput {
  if (stored?.kind === "environment") return stored;
  return { kind: stored?.kind === "keyring" ? "keep" : "none" };
}

const placeholders: Partial<Record<SecretInput["kind"], string>> = {
  keep: "Saved in the keyring",
  in_url: "Taken from the URL",
};

/** A password or key, bound for the keyring, or the name of the environment variable that holds it. */
export function SecretField(props: {
  label: string;
  value: SecretInput;
  onChange: (value: SecretInput) => void;
}) {
  const { label, value, onChange } = props;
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
      placeholder={placeholders[value.kind]}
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
