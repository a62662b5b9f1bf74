import "@/kit";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient, takeFirstScreen } from "@/api";
import { Shell } from "@/app/Shell";

// All of the kit's rules come before any feature's, whichever screen is opened first.
import.meta.glob("./kit/*.css", { eager: true });

takeFirstScreen();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Shell />
  </QueryClientProvider>,
);
