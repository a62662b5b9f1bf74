import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

interface ModelRequest {
  authorization?: string;
  messages: { role: string; content: string }[];
  stream?: boolean;
  response_format?: object;
  tools?: object[];
}

export type Reply = string | { tool: string; args: object; says?: string };

export const query = (sql: string): Reply => ({ tool: "run_sql", args: { sql } });

/** A description of the columns that the request asks about, or the call that a test of the model asks for. */
export function fittingReply({ response_format, messages, tools }: ModelRequest): Reply {
  const last = messages.at(-1);
  if (tools && last?.role === "user") return { tool: "count_rows", args: { table: "orders" } };
  if (!response_format) return "OK";
  const names = [...(last?.content ?? "").matchAll(/^"([^"]*)"/gm)].map(([, name]) => name);
  const columns = names.map((name) => ({ name, meaning: `Scripted words for ${name}.` }));
  return JSON.stringify({ columns, meaning: "Scripted words.", search_words: [] });
}

/** An OpenAI-style server for one test. A script holds a reply back by returning a promise. */
export async function startModelServer(
  script: (request: ModelRequest) => Reply | Promise<Reply> = fittingReply,
) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method === "GET") {
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify({ data: [{ id: "scripted" }, { id: "other" }] }));
    }
    const request = {
      ...((await json(incoming)) as ModelRequest),
      authorization: incoming.headers.authorization,
    };
    const id = `call-${requests.push(request)}`;
    const reply = await script(request);
    const said =
      typeof reply === "string"
        ? { content: reply }
        : {
            content: reply.says,
            tool_calls: [
              {
                index: 0,
                id,
                type: "function",
                function: { name: reply.tool, arguments: JSON.stringify(reply.args) },
              },
            ],
          };
    const message = { role: "assistant", ...said };
    const finish_reason = typeof reply === "string" ? "stop" : "tool_calls";
    const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
    if (request.stream) {
      const chunks = [{ choices: [{ delta: message }] }, { choices: [{ delta: {}, finish_reason }], usage }];
      response.setHeader("content-type", "text/event-stream");
      response.end(
        [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"]
          .map((data) => `data: ${data}\n\n`)
          .join(""),
      );
    } else {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ choices: [{ message, finish_reason }], usage }));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests };
}
