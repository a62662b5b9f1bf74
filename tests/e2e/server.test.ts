import { createHmac, generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  Client,
  type ElicitResult,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { REDIRECT, signIn, startProvider } from "./openId";
import { temporaryFolder } from "./processes";
import { startServer } from "./server";
import { tablekeep } from "./window";

const YES: ElicitResult = { action: "accept", content: { approve: true } };
const WHALE = { term: "whale order", definition: "An order of over 5,000.", tables: ["ORDERS"] };

async function shop() {
  const home = temporaryFolder();
  await tablekeep(home, "demo");
  await tablekeep(home, "role", "add", "sales", "--allow", "shop/ORD*");
  await tablekeep(home, "role", "add", "stock", "--allow", "shop/ITEM*");
  return home;
}

/** The official SDK's client, whose user gives `answer` to whatever they are asked. */
async function connect(url: string, options: StreamableHTTPClientTransportOptions, version?: string) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: { elicitation: {} },
      versionNegotiation: { mode: version ? { pin: version } : "legacy" },
    },
  );
  const user = { answer: YES, asked: [] as string[] };
  client.setRequestHandler("elicitation/create", ({ params }) => {
    user.asked.push(params.message);
    return user.answer;
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  onTestFinished(() => client.close());
  const call = async (name: string, args: Record<string, unknown> = {}) =>
    JSON.stringify((await client.callTool({ name, arguments: args })).content);
  return { client, user, call, lookUp: () => call("lookup_terms", { question: "How many whale orders?" }) };
}

function filesHolding(home: string, text: string) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => readFileSync(path).includes(text));
}

test.each([
  ["with sessions", undefined],
  ["without sessions", "2026-07-28"],
])("a person approves their own terms through the SDK's client, %s", async (_, version) => {
  const home = await shop();
  const { url } = await startServer(home);
  const join = async (name: string) => {
    const token = (await tablekeep(home, "person", "add", name, "--role", "sales")).trim();
    return connect(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } }, version);
  };
  const [{ client, user, call, lookUp }, colleague] = [await join("sales-1"), await join("sales-2")];
  expect((await client.listTools()).tools).toHaveLength(8);
  expect(await call("search_tables", { question: "orders" })).toContain("ORDERS");
  expect(await call("get_table_card", { table: "ORDERS" })).toContain("ORDERS");
  expect(await call("run_sql", { sql: "SELECT count(*) FROM ORDERS" })).toContain("1 row");

  for (const answer of [{ action: "cancel" }, { action: "decline" }] as const) {
    user.answer = answer;
    expect(await call("propose_term", { ...WHALE, approve: true })).toContain("glossary is as it was");
    expect(await lookUp()).toContain("defines no term");
  }
  expect(await call("propose_term", WHALE)).toContain("rejected this definition before");
  expect(user.asked).toEqual(Array(2).fill(expect.stringContaining(WHALE.definition)));

  user.answer = YES;
  expect(await call("propose_term", { ...WHALE, formula: "count(*)" })).toContain("approved");
  expect(await lookUp()).toContain(WHALE.definition);
  expect(await call("run_sql", { sql: "SELECT TERM('whale order') FROM ORDERS" })).toContain("1 row");
  expect(await colleague.lookUp()).toContain("defines no term");
  expect(filesHolding(home, "whale").filter((file) => !file.includes("/people/"))).toEqual([]);

  await call("propose_term", { ...WHALE, definition: "An order of over 9,000." });
  expect(user.asked.at(-1)).toMatch(/9,000.*It replaces.*5,000/s);
  expect(await lookUp()).toContain("9,000");
  expect(await call("propose_term", { term: WHALE.term, definition: "" })).toContain("removed");
  expect(await lookUp()).toContain("defines no term");
});

async function signedOn() {
  const [home, provider] = [await shop(), await startProvider()];
  const signer = provider.useKey("RS256");
  const roles = ["--oauth-role", "sellers=sales", "--oauth-role", "packers=stock"];
  const server = await startServer(
    home,
    "--oauth-issuer",
    provider.issuer,
    "--oauth-scope",
    "tablekeep",
    ...roles,
  );
  return { home, provider, signer, ...server };
}

/** The host knows only the server's URL. It finds the provider, registers there, and sends its user to sign in. */
async function authorize(url: string, login: string) {
  const kept: Record<string, never> = {};
  const keep = (name: string) => (value: unknown) => void Object.assign(kept, { [name]: value });
  const authProvider: OAuthClientProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: {
      grant_types: ["authorization_code"],
      redirect_uris: [REDIRECT],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => String(kept.verifier),
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("page"),
  };
  const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  await expect(new Client({ name: "test", version: "1" }).connect(transport)).rejects.toThrow(
    UnauthorizedError,
  );
  await transport.finishAuth(await signIn(new URL(String(kept.page)), login));
  return { authProvider, token: (await authProvider.tokens())?.access_token ?? "" };
}

test("the SDK's client signs in at an OpenID provider, whose claim gives the role", async () => {
  const { home, provider, url, status, output } = await signedOn();
  const [seller, packer] = [await authorize(url, "sellers-1"), await authorize(url, "packers-1")];
  const [sales, stock] = [await connect(url, seller), await connect(url, packer)];
  const lists = await Promise.all([sales.call("list_tables"), stock.call("list_tables")]);
  expect(lists.map((list) => [list.includes("ORDERS"), list.includes("ITEM")])).toEqual([
    [true, false],
    [false, true],
  ]);
  expect(await sales.call("propose_term", WHALE)).toContain("approved");
  expect(await stock.lookUp()).toContain("defines no term");
  expect(await status((await authorize(url, "visitors-1")).token)).toBe(403);

  const other = await startServer(home, "--oauth-issuer", provider.issuer, "--oauth-role", "sellers=sales");
  expect([await status(seller.token), await other.status(seller.token)]).toEqual([200, 401]);

  provider.useKey("ES256");
  const again = await authorize(url, "sellers-1");
  await expect.poll(() => status(again.token), { interval: 500 }).toBe(200);
  expect(await status(packer.token)).toBe(401);
  expect(await (await connect(url, again)).lookUp()).toContain(WHALE.definition);

  expect([filesHolding(home, seller.token), output().includes(seller.token)]).toEqual([[], false]);
  await tablekeep(home, "person", "remove", "sellers-1");
  expect(filesHolding(home, "whale")).toEqual([]);
});

test("a provider's token is refused unless all of it is right", async () => {
  const { provider, signer, url, status } = await signedOn();
  const now = Math.floor(Date.now() / 1000);
  const good = { iss: provider.issuer, aud: url, sub: "sellers-1", exp: now + 3600, groups: ["sellers"] };
  const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const text = (alg: string, changes = {}) =>
    `${encoded({ alg, kid: signer.kid })}.${encoded({ ...good, ...changes })}`;
  const signed = (changes: object, key: KeyObject = signer.key) => {
    const message = text("RS256", changes);
    return `${message}.${sign("sha256", Buffer.from(message), key).toString("base64url")}`;
  };
  expect([await status(signed({})), await status(signed({ aud: ["other", url] }))]).toEqual([200, 200]);
  const faults = {
    expired: signed({ exp: now - 2 }),
    endless: signed({ exp: undefined }),
    early: signed({ nbf: now + 1800 }),
    "another audience": signed({ aud: "other" }),
    "no audience": signed({ aud: undefined }),
    "another issuer": signed({ iss: `${provider.issuer}/other` }),
    nobody: signed({ sub: "" }),
    "another key": signed({}, generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey),
    unsigned: `${text("none")}.`,
    "a shared secret": `${text("HS256")}.${createHmac("sha256", "").update(text("HS256")).digest("base64url")}`,
  };
  for (const [fault, token] of Object.entries(faults)) expect(await status(token), fault).toBe(401);
});
