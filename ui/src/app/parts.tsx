import { Suspense } from "react";
import type { Feature, Part } from "./feature";

type Kind = Exclude<keyof Feature, "useIsAnalyst">;
type Parts<Of extends Kind> = NonNullable<Feature[Of]>;

// Features import this module in turn, so their exports are read only once something renders.
const modules = import.meta.glob<{ default: Feature }>("../features/*/feature.{ts,tsx}", { eager: true });
const features = () => Object.values(modules).map((module) => module.default);

export function useIsAdministrator(): boolean {
  // The features are fixed when the page is built, so their hooks always run in the same order.
  const answers = features().map((feature) => feature.useIsAnalyst?.());
  return !answers.includes(true);
}

/** The parts of one kind that this person gets, in order. */
export function useParts<Of extends Kind>(kind: Of): Parts<Of> {
  const administrator = useIsAdministrator();
  return features()
    .flatMap<Omit<Part, "component">>((feature) => feature[kind] ?? [])
    .filter((part) => administrator || !part.adminOnly)
    .sort((a, b) => a.order - b.order) as Parts<Of>;
}

export function Slot<Props extends object>({ parts, props }: { parts: Part<Props>[]; props: Props }) {
  return parts.map(({ id, component: Component }) => (
    <Suspense key={id}>
      <Component {...props} />
    </Suspense>
  ));
}
