import { Suspense, useEffect } from "react";
import { followWorkspace, useOperation } from "@/api";
import { DatabaseScreen } from "@/features/database/DatabaseScreen";
import { Dialogs, Loaded, Loading, Toasts, useShortcut } from "@/kit";
import { Crash } from "./Crash";
import { FirstRun } from "./FirstRun";
import { useParts } from "./parts";
import { showQuickOpen } from "./QuickOpen";
import { useRoute } from "./route";
import { Sidebar } from "./Sidebar";
import "./Shell.css";

export function Shell() {
  const route = useRoute();
  const connections = useOperation("connections", {});
  const screen = useParts("screens").find(({ id }) => id === route.screen);
  const connection = connections.data?.find(({ name }) => name === route.connection) ?? connections.data?.[0];
  useShortcut("k", showQuickOpen);
  useEffect(() => void followWorkspace(), []);
  return (
    <div className="shell">
      <Sidebar
        connections={connections.data ?? []}
        connection={screen ? undefined : connection}
        screen={screen?.id}
      />
      <main className="fill" tabIndex={-1}>
        <Crash key={screen?.id ?? connection?.id}>
          <Suspense fallback={<Loading />}>
            {screen ? (
              <screen.component />
            ) : (
              <Loaded query={connections}>
                {() => (connection ? <DatabaseScreen connection={connection} /> : <FirstRun />)}
              </Loaded>
            )}
          </Suspense>
        </Crash>
      </main>
      <Dialogs />
      <Toasts />
    </div>
  );
}
