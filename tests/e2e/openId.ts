import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { onTestFinished } from "vitest";

export const REDIRECT = "http://127.0.0.1/callback";

/** A real OpenID provider on loopback. An account's name, up to its dash, is its group. */
export async function startProvider() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  /** From now on it signs with a new key, and publishes only that. */
  function useKey(alg: "RS256" | "ES256"): { key: KeyObject; kid: string } {
    const { privateKey: key } =
      alg === "RS256"
        ? generateKeyPairSync("rsa", { modulusLength: 2048 })
        : generateKeyPairSync("ec", { namedCurve: "P-256" });
    const kid = randomUUID();
    const provider = new Provider(issuer, {
      jwks: { keys: [{ ...key.export({ format: "jwk" }), kid }] },
      clientDefaults: { id_token_signed_response_alg: alg },
      scopes: ["openid", "tablekeep"],
      features: {
        registration: { enabled: true },
        resourceIndicators: {
          useGrantedResource: () => true,
          getResourceServerInfo: () => ({
            scope: "tablekeep",
            accessTokenFormat: "jwt",
            jwt: { sign: { alg } },
          }),
        },
      },
      extraTokenClaims: (_: unknown, { accountId }: { accountId: string }) => ({
        groups: ["everyone", accountId.split("-")[0]],
      }),
    });
    server.removeAllListeners("request").on("request", provider.callback());
    return { key, kid };
  }
  return { issuer, useKey };
}

/** Does what a person does in the browser: logs in and consents. Gives the query that the host is sent back with. */
export async function signIn(start: URL, login: string): Promise<URLSearchParams> {
  const cookies = new Map<string, string>();
  let [url, body]: [URL, URLSearchParams | undefined] = [start, undefined];
  while (!url.href.startsWith(REDIRECT)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response: Response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers,
      redirect: "manual",
    });
    for (const [pair = ""] of response.headers.getSetCookie().map((cookie) => cookie.split(";")))
      cookies.set(pair.split("=")[0] ?? "", pair);
    const [page, next] = [await response.text(), response.headers.get("location")];
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (next) [url, body] = [new URL(next, url), undefined];
    else if (prompt) body = new URLSearchParams({ prompt, login, password: "any" });
    else throw new Error(page);
  }
  return url.searchParams;
}
