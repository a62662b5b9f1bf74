import "@/kit";
import { QueryClientProvider } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { queryClient, takeFirstScreen } from "@/api";
import { Shell } from "@/app/Shell";

// All of the kit's rules come before any feature's, whichever screen is opened first.
import.meta.glob("./kit/*.css", { eager: true });

takeFirstScreen();
const root = createRoot(document.getElementById("root") as HTMLElement);
// Left to React's own time, an empty frame would be painted first.
flushSync(() =>
  root.render(
    <QueryClientProvider client={queryClient}>
      <Shell />
    </QueryClientProvider>,
  ),
);
