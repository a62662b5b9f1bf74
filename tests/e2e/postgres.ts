import { execFileSync, spawn } from "node:child_process";
import { chownSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { end, freePort, temporaryFolder } from "./processes";

const INSTALLED = "/usr/lib/postgresql";

function program(name: string): string {
  const newest = Math.max(...readdirSync(INSTALLED).map(Number));
  return join(INSTALLED, String(newest), "bin", name);
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (which: string) => Number(execFileSync("id", [which, "postgres"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A server for one test, with a database `erp` whose tables `reader` may read, given its password. */
export async function startPostgres() {
  const [folder, port, account] = [temporaryFolder(), await freePort(), serverAccount()];
  if (account) chownSync(folder, account.uid, account.gid);
  const options = { ...account, cwd: folder };
  const setup = [
    "--username=owner",
    "--auth-local=trust",
    "--auth-host=scram-sha-256",
    "--encoding=UTF8",
    "--no-locale",
    "--no-sync",
  ];
  execFileSync(program("initdb"), [...setup, "data"], options);
  const settings = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", folder, "-F"];
  const server = spawn(program("postgres"), settings, { ...options, stdio: "ignore" });
  const stop = () => end(server, "SIGINT");
  onTestFinished(stop);

  /** Runs statements as the database's owner. */
  function sql(input: string, database = "erp") {
    const client = [
      "-Xq",
      "-v",
      "ON_ERROR_STOP=1",
      "-h",
      folder,
      "-p",
      String(port),
      "-U",
      "owner",
      database,
    ];
    execFileSync(program("psql"), client, { input, stdio: "pipe" });
  }

  const password = "correct-horse-7";
  await vi.waitFor(() => sql("SELECT 1", "postgres"), { timeout: 60_000 });
  sql(`CREATE DATABASE erp; CREATE ROLE reader LOGIN PASSWORD '${password}'`, "postgres");
  sql("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader");
  return { url: `postgres://reader:${password}@127.0.0.1:${port}/erp`, password, sql, stop };
}
