import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: "ui",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: { target: "safari16", modulePreload: { polyfill: false }, reportCompressedSize: false },
});
