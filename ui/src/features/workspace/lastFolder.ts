import { useRemembered } from "@/kit";

/** The folder that export and apply share, as it was last typed. */
export const useLastFolder = () => useRemembered("files-folder");
