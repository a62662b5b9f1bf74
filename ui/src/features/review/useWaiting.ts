import { useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";

/** How many candidates this person has to review, on each list. */
export function useWaiting() {
  const organization = useOperation(
    "candidate_count",
    useIsAdministrator() ? { scope: "organization" } : null,
  );
  const personal = useOperation("candidate_count", { scope: "personal" });
  return { organization: organization.data ?? 0, personal: personal.data ?? 0 };
}
