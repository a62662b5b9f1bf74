import type { GlossaryEntry, GlossaryScope, TermRow } from "@/api";
import { navigate } from "@/app/route";
import { type Choices, qualified } from "@/kit";

export const scopes: Choices<GlossaryScope> = [
  ["organization", "Organization"],
  ["personal", "Personal"],
];

export const blankEntry: GlossaryEntry = {
  term: "",
  definition: "",
  formula: null,
  synonyms: [],
  misheard: [],
  links: [],
};

/** Only the entry's own fields, of a candidate or anything else that has them. */
export function bare({ term, definition, formula, synonyms, misheard, links }: GlossaryEntry): GlossaryEntry {
  return { term, definition, formula, synonyms, misheard, links };
}

export function entryOf(row: TermRow): GlossaryEntry {
  return bare({
    ...row,
    links: row.links.map((link) => ({ connection: link.connection, table: qualified(link) })),
  });
}

export const hasInactiveLink = (row: TermRow) => row.links.some((link) => !link.active);

export const needsAttention = (row: TermRow) => hasInactiveLink(row) || row.missing_columns.length > 0;

export const openTerm = ({ scope, id }: TermRow) => navigate({ screen: "glossary", item: `${scope}/${id}` });
