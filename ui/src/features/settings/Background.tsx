import { useMutation, useQuery } from "@tanstack/react-query";
import { disable, enable, isEnabled } from "@tauri-apps/plugin-autostart";
import { Checkbox, ErrorNotice, Panel } from "@/kit";

export default function Background() {
  const atLogin = useQuery({ queryKey: ["start at login"], queryFn: isEnabled });
  const change = useMutation({
    mutationFn: (on: boolean) => (on ? enable() : disable()),
    onSettled: () => atLogin.refetch(),
  });
  return (
    <Panel title="Background checks">
      <p className="muted">
        While Tablekeep runs, it checks each connection at its interval and notifies you of anything new.
        Closing the window leaves it running in the tray, or quits where the desktop has none. On a server,
        run <code>tablekeep watch</code>.
      </p>
      <Checkbox label="Start Tablekeep at login" value={atLogin.data ?? false} onChange={change.mutate} />
      <ErrorNotice error={change.error && { message: `Could not change that: ${change.error}.` }} />
    </Panel>
  );
}
