import { FileField } from "@/kit";

export function ReportFileField(props: {
  value: string;
  onChange: (path: string) => void;
  saveAs: string;
  /** The system's picker has asked already whether to replace the file. */
  onPicked: (path: string) => void;
}) {
  return (
    <FileField
      label="File"
      required
      hint="End its name with .html for a page, or .md for Markdown."
      {...props}
    />
  );
}
