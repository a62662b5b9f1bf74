import {
  keepPreviousData,
  type QueryFunctionContext,
  skipToken,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { Channel, invoke } from "@tauri-apps/api/core";
import { useEffect, useRef } from "react";
import { useKept } from "@/kit/kept";
import { toast, toastError } from "@/kit/toast";
import type { AppError, Operations, TurnProgress } from "./generated";
import { refresh } from "./workspace";

type Operation = keyof Operations;
type Args<Name extends Operation> = Operations[Name]["args"];
export type Result<Name extends Operation> = Operations[Name]["result"];

// The core outlives a reload of the page, so a count from zero could repeat a ticket.
let lastTicket = Date.now();

/** Runs one of the core's operations, which `signal` stops if it is a slow one. It rejects with an `AppError`. */
export async function call<Name extends Operation>(
  operation: Name,
  args: Args<Name>,
  signal?: AbortSignal,
): Promise<Result<Name>> {
  const ticket = ++lastTicket;
  const stop = () => call("stop_call", { ticket });
  signal?.addEventListener("abort", stop);
  try {
    return await invoke("call", { operation, args, ticket: signal && ticket });
  } catch (error) {
    throw typeof error === "string" ? { code: "internal", message: error, remedy: null } : error;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** Shows a running turn's progress as it comes, and resolves when the turn has ended. */
export function followTurn(turn: number, show: (progress: TurnProgress) => void): Promise<void> {
  return invoke("follow_turn", { turn, progress: new Channel(show) });
}

function query<Name extends Operation>(operation: Name, args: Args<Name> | null, stops = false) {
  return {
    queryKey: [operation, args],
    queryFn:
      args === null
        ? skipToken
        : (context: QueryFunctionContext) => call(operation, args, stops ? context.signal : undefined),
  } as const;
}

interface ReadOptions {
  /** For an operation that reaches a database or a model: it is not repeated, and stops when nothing shows it. */
  once?: boolean;
  /** For what can change outside the workspace, as a file can: it is also read again every few seconds. */
  polled?: boolean;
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
    ...query(operation, args, options.once),
    meta: { once: options.once },
    ...(options.once && { gcTime: 0 }),
    ...(options.polled && { staleTime: 0, refetchInterval: 5000 }),
    ...(options.keepPrevious && { placeholderData: keepPreviousData }),
  });
}

interface ActionOptions<Name extends Operation> {
  /** Runs once the screen shows the action's effect. */
  onDone?: (result: Result<Name>, args: Args<Name>) => void;
  /** The caller shows `error` itself. Otherwise, or once the caller is gone, it becomes a toast. */
  inlineError?: boolean;
  /** Closing the caller's dialog or leaving its screen stops it. */
  stopsOnLeaving?: boolean;
}

/** Changes something: call `mutate(args)`, and show `isPending`. `stop` ends a slow one. */
export function useAction<Name extends Operation>(
  operation: Name,
  { onDone, inlineError, stopsOnLeaving }: ActionOptions<Name> = {},
) {
  const running = useRef<AbortController>(undefined);
  const hasLeft = useRef(false);
  useEffect(() => {
    hasLeft.current = false;
    return () => {
      hasLeft.current = true;
      if (stopsOnLeaving) running.current?.abort();
    };
  }, [stopsOnLeaving]);
  const action = useMutation<Result<Name>, AppError, Args<Name>>({
    mutationFn(args) {
      running.current = new AbortController();
      return call(operation, args, running.current.signal);
    },
    onSuccess: async (result, args) => {
      await refresh();
      onDone?.(result, args);
    },
    onError(error) {
      if (wasStopped(error)) toast("Stopped.", { tone: "neutral" });
      else if (!inlineError || hasLeft.current) toastError(error);
    },
  });
  const wasStopped = (error: AppError | null) =>
    error?.code === "cancelled" && running.current?.signal.aborted;
  return {
    ...action,
    error: wasStopped(action.error) ? null : action.error,
    stop: () => running.current?.abort(),
  };
}

/** An action that goes on behind other screens. Whoever asks for the same `subject` sees how it stands. */
export function useLastingAction<Name extends Operation>(
  operation: Name,
  subject: string,
  options?: Omit<ActionOptions<Name>, "stopsOnLeaving">,
) {
  const [state, setState] = useKept<{ stop?: () => void; data?: Result<Name>; error?: AppError }>(
    `${operation} ${subject}`,
    {},
  );
  const { mutateAsync, stop } = useAction(operation, options);
  function mutate(args: Args<Name>) {
    if (state.stop) return;
    setState({ stop });
    mutateAsync(args).then(
      (data) => setState({ data }),
      (error: AppError) => setState(error.code === "cancelled" ? {} : { error }),
    );
  }
  return { ...state, isPending: state.stop !== undefined, mutate, reset: () => state.stop || setState({}) };
}
