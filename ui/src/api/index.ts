export type * from "./generated";
export * from "./operations";
export { followWorkspace, queryClient } from "./workspace";
