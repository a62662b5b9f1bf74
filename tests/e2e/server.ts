import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { end } from "./processes";
import { built } from "./window";

/** Runs `tablekeep serve` on a free port of loopback, for one test. */
export async function startServer(home: string, ...flags: string[]) {
  const args = ["--home", home, "--json", "serve", "--listen", "127.0.0.1:0", ...flags];
  const server = spawn(built("tablekeep"), args);
  onTestFinished(() => end(server));
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (output += text));
  const failed = once(server, "close").then(() => [JSON.stringify({ error: output })]);
  const [line] = await Promise.race([once(server.stdout, "data"), failed]);
  const { url, error }: { url: string; error?: string } = JSON.parse(String(line).split("\n")[0] ?? "");
  if (error !== undefined) throw new Error(error);

  /** Of a handshake with this token. */
  async function status(token: string) {
    const params = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "t", version: "1" },
    };
    const response = await fetch(url, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
    });
    await response.text();
    return response.status;
  }
  return { url, status, output: () => output };
}
