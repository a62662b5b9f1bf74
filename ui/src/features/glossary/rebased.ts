import type { GlossaryEntry } from "@/api";

/** The stored entry with the fields that were edited since `before`. */
export function rebased(before: GlossaryEntry, edited: GlossaryEntry, stored: GlossaryEntry): GlossaryEntry {
  const own = Object.entries(edited).filter(
    ([field, value]) => JSON.stringify(value) !== JSON.stringify(before[field as keyof GlossaryEntry]),
  );
  return { ...stored, ...Object.fromEntries(own) };
}
