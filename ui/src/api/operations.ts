import { keepPreviousData, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Channel, invoke } from "@tauri-apps/api/core";
import { toastError } from "@/kit/toast";
import type { AppError, Operations, TurnProgress } from "./generated";
import { refresh } from "./workspace";

type Operation = keyof Operations;
type Args<Name extends Operation> = Operations[Name]["args"];
export type Result<Name extends Operation> = Operations[Name]["result"];

/** Runs one of the core's operations. It rejects with an `AppError`. */
export async function call<Name extends Operation>(operation: Name, args: Args<Name>): Promise<Result<Name>> {
  try {
    return await invoke("call", { operation, args });
  } catch (error) {
    throw typeof error === "string" ? { code: "internal", message: error, remedy: null } : error;
  }
}

/** Shows a running turn's progress as it comes, and resolves when the turn has ended. */
export function followTurn(turn: number, show: (progress: TurnProgress) => void): Promise<void> {
  return invoke("follow_turn", { turn, progress: new Channel(show) });
}

function query<Name extends Operation>(operation: Name, args: Args<Name> | null) {
  return {
    queryKey: [operation, args],
    queryFn: args === null ? skipToken : () => call(operation, args),
  } as const;
}

interface ReadOptions {
  /** For an operation that reaches a database or a model: it is not repeated when the workspace changes. */
  once?: boolean;
  /** Shows the earlier result while new arguments load. */
  keepPrevious?: boolean;
}

/** Reads, and reads again whenever the workspace changes. With `null` for arguments it waits. */
export function useOperation<Name extends Operation>(
  operation: Name,
  args: Args<Name> | null,
  options: ReadOptions = {},
) {
  return useQuery<Result<Name>, AppError>({
    ...query(operation, args),
    meta: { once: options.once },
    ...(options.once && { gcTime: 0 }),
    ...(options.keepPrevious && { placeholderData: keepPreviousData }),
  });
}

interface ActionOptions<Name extends Operation> {
  /** Runs once the screen shows the action's effect. */
  onDone?: (result: Result<Name>, args: Args<Name>) => void;
  /** The caller shows `error` itself. Otherwise it becomes a toast. */
  inlineError?: boolean;
}

/** Changes something: call `mutate(args)`, and show `isPending`. */
export function useAction<Name extends Operation>(
  operation: Name,
  { onDone, inlineError }: ActionOptions<Name> = {},
) {
  return useMutation<Result<Name>, AppError, Args<Name>>({
    mutationFn: (args) => call(operation, args),
    onSuccess: async (result, args) => {
      await refresh();
      onDone?.(result, args);
    },
    onError: (error) => inlineError || toastError(error),
  });
}
