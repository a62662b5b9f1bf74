import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, useAction, useOperation } from "@/api";
import { navigate } from "@/app/route";
import { Button, Checkbox, counted, Dialog, FileField, Notice, ProgressBar, toastError } from "@/kit";
import { EncodingField } from "./EncodingField";

const REFRESH_MS = 250;

export function FindDialog({ onClose }: { onClose: () => void }) {
  const [folders, setFolders] = useState<string[]>([]);
  const [connections, setConnections] = useState<string[]>([]);
  const [encoding, setEncoding] = useState<string | null>(null);
  const offered = useOperation("connections", {}).data?.filter(({ enabled }) => enabled) ?? [];
  const find = useAction("find_terms", { inlineError: true });
  const progress = useQuery({
    queryKey: ["find_terms_progress"],
    queryFn: () => call("find_terms_progress", {}),
    enabled: find.isPending,
    refetchInterval: REFRESH_MS,
  }).data;
  const request = { folders: folders.filter(Boolean), connections, encoding };
  const found = find.data;
  function review() {
    navigate({ screen: "review", item: "organization" });
    onClose();
  }
  return (
    <Dialog
      title="Find terms with AI"
      width={580}
      onClose={find.isPending ? () => call("cancel_find_terms", {}).catch(toastError) : onClose}
      error={find.error}
      submit={{
        label: "Find terms",
        run: () => find.mutate({ request }),
        busy: find.isPending,
        disabled: request.folders.length + connections.length === 0,
      }}
      status={
        find.isPending && progress ? (
          <div className="stack tight">
            <ProgressBar label="Sources read" done={progress.done} total={progress.total} />
            <p className="muted small">
              Read {progress.done} of {progress.total}. {counted(progress.added, "candidate")} so far.
            </p>
          </div>
        ) : (
          found && (
            <Notice
              tone={found.cancelled || found.failures.length > 0 ? "warning" : "good"}
              title={`${found.cancelled ? "Cancelled with" : "Found"} ${counted(found.added, "new candidate")}.`}
              actions={<Button onClick={review}>Review</Button>}
            >
              {found.repeated} known already, {found.discarded} not backed by the text.
            </Notice>
          )
        )
      }
    >
      <p className="muted">
        The documents and cards that you choose are sent to your model. What it finds waits on the review
        list.
      </p>
      {[...request.folders, ""].map((folder, index, all) => (
        <FileField
          key={index}
          folder
          label={index === 0 ? "Folder of documents" : "Another folder"}
          value={folder}
          onChange={(path) => setFolders(all.with(index, path))}
        />
      ))}
      <EncodingField value={encoding} onChange={setEncoding} />
      {offered.map(({ name }) => (
        <Checkbox
          key={name}
          label={`Cards of ${name}`}
          value={connections.includes(name)}
          onChange={(on) =>
            setConnections(on ? [...connections, name] : connections.filter((other) => other !== name))
          }
        />
      ))}
      {found?.failures.map((failure, index) => (
        <p key={index} className="muted small prose">
          {failure}
        </p>
      ))}
    </Dialog>
  );
}
