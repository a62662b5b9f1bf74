import { useState } from "react";
import { call, type RoleLogin, type SecretInput, useOperation } from "@/api";
import { formOf } from "@/features/connections/address";
import { FieldRow, SecretField, Section, secretInputFor, TextField } from "@/kit";

interface Typed {
  user: string;
  password: SecretInput;
}

const asTyped = (stored: RoleLogin | undefined): Typed => ({
  user: stored?.user ?? "",
  password: secretInputFor(stored?.password),
});

/** A role's logins in its form: one for each server among `reached`, and for any that it has a login to. */
export function useLogins(role: string | undefined, reached: ReadonlySet<string>) {
  const stored = useOperation("role_logins", {}).data?.filter((login) => login.role === role) ?? [];
  const connections = useOperation("connections", {}).data ?? [];
  const engines = useOperation("engines", {}, { once: true }).data;
  const [edits, setEdits] = useState<ReadonlyMap<string, Typed>>(new Map());
  const storedFor = (connection: string) => stored.find((login) => login.connection === connection);
  const names = connections
    .filter(({ address }) => engines && formOf(engines, address.engine).location.kind === "server")
    .map(({ name }) => name)
    .filter((name) => reached.has(name) || storedFor(name));

  /** Tries and stores each login that was edited, and gives their warnings. */
  async function save(role: string): Promise<string[]> {
    const warnings = [];
    for (const [connection, typed] of [...edits].filter(([name]) => names.includes(name))) {
      if (typed.user.trim() || typed.password.kind === "value")
        warnings.push(...(await call("set_role_login", { role, connection, ...typed })).warnings);
      else if (storedFor(connection)) await call("remove_role_login", { role, connection });
    }
    return warnings;
  }

  const fields = names.length > 0 && (
    <Section title="Database login">
      <p className="muted small">
        Everyone with the role shares it, and its grants and row security apply to their queries. Without one,
        the server refuses personal columns and tables under row security.
      </p>
      {names.map((name) => {
        const typed = edits.get(name) ?? asTyped(storedFor(name));
        const edit = (change: Partial<Typed>) => setEdits(new Map(edits).set(name, { ...typed, ...change }));
        return (
          <FieldRow key={name}>
            <TextField
              label={`User on ${name}`}
              placeholder="The connection's account"
              value={typed.user}
              onChange={(user) => edit({ user })}
            />
            <SecretField
              label={`Password on ${name}`}
              value={typed.password}
              onChange={(password) => edit({ password })}
            />
          </FieldRow>
        );
      })}
    </Section>
  );
  return { fields, save };
}
