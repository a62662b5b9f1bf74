import type { ReactNode } from "react";
import { navigate } from "@/app/route";
import { Button, Notice } from "@/kit";

/** The children say what that means on this screen. */
export function NoModel({ children }: { children: ReactNode }) {
  return (
    <Notice
      title="No model is configured."
      actions={<Button onClick={() => navigate({ screen: "settings" })}>Add a model</Button>}
    >
      {children}
    </Notice>
  );
}
