import { useRef, useState } from "react";
import { type AppError, type ConnectionForm, call } from "@/api";
import { TextField } from "@/kit";

/** Fills the form from a URL. While it holds one that the form does not reflect, it is unsettled. */
export function UrlField(props: {
  onParsed: (form: Partial<ConnectionForm>) => void;
  onUnsettled: (unsettled: boolean) => void;
}) {
  const [url, setUrl] = useState("");
  const [error, setError] = useState<AppError>();
  const [hasPassword, setHasPassword] = useState(false);
  const latest = useRef("");

  async function read(typed: string) {
    latest.current = typed;
    setUrl(typed);
    setError(undefined);
    props.onUnsettled(typed.trim() !== "");
    if (typed.trim() === "") return;
    try {
      const { address, has_password } = await call("parse_url", { url: typed });
      if (latest.current !== typed) return;
      if (has_password) props.onParsed({ address, password: { kind: "in_url", url: typed } });
      else props.onParsed({ address, ...(hasPassword && { password: { kind: "none" } }) });
      setHasPassword(has_password);
      props.onUnsettled(false);
    } catch (failure) {
      if (latest.current === typed) setError(failure as AppError);
    }
  }

  return (
    <TextField
      label="Paste a URL, or fill in the form"
      placeholder="postgres://user@host:5432/database"
      holdsSecret={hasPassword}
      value={url}
      onChange={read}
      aria-invalid={error !== undefined}
      hint={error && `${error.message} ${error.remedy ?? ""}`}
    />
  );
}
