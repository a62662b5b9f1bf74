import { useState } from "react";
import { type McpCommand, useOperation } from "@/api";
import { CodeBlock, ErrorNotice, Panel, Segmented, SelectField } from "@/kit";

const json = (value: object) => JSON.stringify(value, null, 2);
const common = (tablekeep: McpCommand) => json({ mcpServers: { tablekeep } });

const hosts = {
  "Claude Desktop": { file: "claude_desktop_config.json", text: common },
  "Claude Code": { file: ".mcp.json", text: common },
  Cursor: { file: "~/.cursor/mcp.json", text: common },
  "VS Code": {
    file: ".vscode/mcp.json",
    text: (server: McpCommand) => json({ servers: { tablekeep: { type: "stdio", ...server } } }),
  },
  Codex: {
    file: "~/.codex/config.toml",
    text: ({ command, args }: McpCommand) =>
      `[mcp_servers.tablekeep]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
  },
};
type Host = keyof typeof hosts;

export default function McpPanel() {
  const [host, setHost] = useState<Host>("Claude Desktop");
  const [role, setRole] = useState<string | null>(null);
  const roles = useOperation("roles", {}).data ?? [];
  const server = useOperation("mcp_command", { role }, { keepPrevious: true });
  return (
    <Panel title="MCP server">
      <p className="muted">Gives another assistant the same cards, glossary and guarded SQL that Ask uses.</p>
      <Segmented
        label="MCP client"
        value={host}
        onChange={setHost}
        choices={(Object.keys(hosts) as Host[]).map((name) => [name, name])}
      />
      {roles.length > 0 && (
        <SelectField<string | null>
          label="Limit it to a role"
          value={role}
          onChange={setRole}
          choices={[[null, "Every table"], ...roles.map(({ name }): [string, string] => [name, name])]}
        />
      )}
      <p>
        Add this to <code>{hosts[host].file}</code>:
      </p>
      <ErrorNotice error={server.error} />
      {server.data && <CodeBlock text={hosts[host].text(server.data)} />}
    </Panel>
  );
}
