import "@/kit";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { followWorkspace, queryClient } from "@/api";
import { Shell } from "@/app/Shell";

followWorkspace();

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Shell />
  </QueryClientProvider>,
);
