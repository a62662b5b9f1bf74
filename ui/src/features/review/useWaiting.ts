import { useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";

/** How many candidates this person has to review, on each list. */
export function useWaiting() {
  const administrator = useIsAdministrator();
  const organization = useOperation("candidate_count", administrator ? { scope: "organization" } : null);
  const questions = useOperation("waiting_questions", administrator ? {} : null).data?.length ?? 0;
  const personal = useOperation("candidate_count", { scope: "personal" });
  return { organization: organization.data ?? 0, personal: personal.data ?? 0, questions };
}
