import { useAction } from "@/api";
import { counted, Dialog, FileField, toast, useReplacing } from "@/kit";
import { useLastFolder } from "./lastFolder";

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const [folder, setFolder] = useLastFolder();
  const exporting = useAction("export_files", {
    inlineError: true,
    onDone: ({ written, removed, unchanged, private: left }) => {
      const note = left > 0 ? ` Left out for quoting a personal value: ${counted(left, "question")}.` : "";
      toast(
        `Exported: ${counted(written.length, "file")} written, ${removed.length} removed, ${unchanged} unchanged.${note}`,
      );
      onClose();
    },
  });
  const { replace, error, choice } = useReplacing(folder, exporting.error);
  return (
    <Dialog
      title="Export files"
      width={560}
      onClose={onClose}
      error={error}
      submit={{
        label: "Export",
        run: () => exporting.mutate({ folder, replace }),
        busy: exporting.isPending,
        disabled: !folder,
      }}
    >
      <FileField
        folder
        label="Folder"
        hint="An earlier export there is brought up to date. No secret, sampled value or personal entry is written."
        value={folder}
        onChange={setFolder}
      />
      {choice}
    </Dialog>
  );
}
