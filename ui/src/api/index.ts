export type * from "./generated";
export * from "./operations";
export { followWorkspace, queryClient, refresh, takeFirstScreen } from "./workspace";
