/** Makes text comparable whatever its letter case, width or composition. */
export const fold = (text: string) => text.normalize("NFKC").toLowerCase();

/** Prepares a list once, for a filter that keeps the items whose text holds every typed word. */
export function createFilter<Item>(items: readonly Item[], text: (item: Item) => string) {
  let folded: string[] | undefined;
  return (typed: string): readonly Item[] => {
    const words = fold(typed).split(/\s+/).filter(Boolean);
    if (words.length === 0) return items;
    folded ??= items.map((item) => fold(text(item)));
    return items.filter((_, index) => words.every((word) => folded?.[index]?.includes(word)));
  };
}
