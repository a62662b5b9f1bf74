import type { GlossaryEntry, GlossaryLink, GlossaryScope, TermRow, UsableLink } from "@/api";
import { navigate, type Route } from "@/app/route";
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
  owner: null,
};

/** Only the entry's own fields, of a candidate or anything else that has them. */
export function bare(entry: GlossaryEntry): GlossaryEntry {
  const { term, definition, formula, synonyms, misheard, links, owner } = entry;
  return { term, definition, formula, synonyms, misheard, links, owner };
}

export function entryOf(row: TermRow): GlossaryEntry {
  return bare({
    ...row,
    links: row.links.map((link) => ({ connection: link.connection, table: qualified(link) })),
  });
}

/** Text that is typed and not yet picked is part of the draft, as a link that the core has to resolve. */
export const isPicked = (link: GlossaryLink) => link.connection !== "";

export const linkName = (link: GlossaryLink) => `${link.connection}/${link.table}`;

/** Each field of an entry as text, under its label. */
export const entryTexts: Record<string, (entry: GlossaryEntry) => string | null> = {
  Term: (entry) => entry.term,
  Definition: (entry) => entry.definition,
  Formula: (entry) => entry.formula,
  Synonyms: (entry) => entry.synonyms.join(", "),
  "Misheard forms": (entry) => entry.misheard.join(", "),
  "Linked tables": (entry) => entry.links.map(linkName).join(", "),
  Owner: (entry) => entry.owner,
};

export const tableNames = (links: UsableLink[]) =>
  links.map((link) => `${link.connection}/${qualified(link)}`).join(", ");

export function noSuchColumns(names: string[], onlyFrom: UsableLink[]) {
  const where = onlyFrom.length > 0 ? `missing from ${tableNames(onlyFrom)}` : "which no linked table has";
  return `The formula names ${names.map((name) => `“${name}”`).join(", ")}, ${where}.`;
}

export const missedLinks = (row: TermRow) => row.links.filter((link) => !link.active && !link.superseded);

export const needsAttention = (row: TermRow) =>
  missedLinks(row).length + row.problems.length + row.doubts.length > 0;

export const termRoute = ({ scope, id }: TermRow): Route => ({ screen: "glossary", item: `${scope}/${id}` });

export const openTerm = (row: TermRow) => navigate(termRoute(row));
