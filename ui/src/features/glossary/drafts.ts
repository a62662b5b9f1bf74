import type { GlossaryEntry, GlossaryScope } from "@/api";
import { createStore } from "@/kit";

export interface Draft {
  before: GlossaryEntry;
  entry: GlossaryEntry;
}

type Drafts = Record<string, Draft>;

/** Edits that are not saved yet, by their term's id or "new". They last until the window closes. */
export const drafts = { organization: createStore<Drafts>({}), personal: createStore<Drafts>({}) };

export function keepDraft(scope: GlossaryScope, id: number | "new", draft?: Draft) {
  const { [id]: _, ...others } = drafts[scope].get();
  drafts[scope].set(draft ? { ...others, [id]: draft } : others);
}
