import "@/kit";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { followWorkspace, queryClient, readAhead } from "@/api";
import { Shell } from "@/app/Shell";

async function start(): Promise<void> {
  await followWorkspace();
  // The core reads the first screen's tables while the page draws everything around them.
  const first = (await readAhead("connections", {}))?.[0];
  if (first) readAhead("tables", { connection: first.name });
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <Shell />
    </QueryClientProvider>,
  );
}

start();
