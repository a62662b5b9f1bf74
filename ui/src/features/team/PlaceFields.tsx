import type { SecretInput } from "@/api";
import { FileField, SecretField } from "@/kit";

export const isUrl = (place: string) => place.includes("://");

/** Where a publication lives: a file, or a database and its password. */
export function PlaceFields(props: {
  hint: string;
  saveAs?: string;
  place: string;
  onPlace: (place: string) => void;
  password: SecretInput;
  onPassword: (password: SecretInput) => void;
}) {
  const { place, password } = props;
  const inUrl = /:\/\/[^/:]*:.+@|[?&]password=/.test(place);
  return (
    <>
      <FileField
        label="File or URL"
        required
        placeholder="postgres://you@host/team"
        hint={props.hint}
        saveAs={props.saveAs}
        holdsSecret={inUrl}
        value={place}
        onChange={props.onPlace}
      />
      {isUrl(place) && (
        <SecretField
          label="Password"
          value={inUrl && password.kind === "none" ? { kind: "in_url", url: place } : password}
          onChange={props.onPassword}
        />
      )}
    </>
  );
}
