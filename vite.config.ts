import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: "ui",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    target: "safari16",
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // Otherwise the kit's index would put all of the kit, and its libraries, in the first script.
    rolldownOptions: { treeshake: { moduleSideEffects: [{ test: /\/kit\/\w+\.tsx$/, sideEffects: false }] } },
  },
});
