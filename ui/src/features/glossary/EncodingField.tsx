import { type Choices, SelectField } from "@/kit";

const encodings: Choices<string | null> = [
  [null, "UTF-8 or UTF-16"],
  ["cp949", "Korean (CP949)"],
  ["shift_jis", "Japanese (Shift JIS)"],
  ["gbk", "Chinese (GBK)"],
  ["big5", "Chinese (Big5)"],
  ["windows-1252", "Western (Windows-1252)"],
];

export function EncodingField(props: { value: string | null; onChange: (encoding: string | null) => void }) {
  return <SelectField label="Text encoding" choices={encodings} {...props} />;
}
