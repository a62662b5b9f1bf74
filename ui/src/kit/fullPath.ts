/**
 * The file that a typed path means. A window has no working folder that anyone can see, so a relative path starts
 * at home. A URL stays as it is.
 */
export function fullPath(typed: string, home: string): string {
  // File managers and terminals copy a path with quotes around it.
  const path = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (!path || !home || path.includes("://") || /^([/\\]|[a-z]:[/\\])/i.test(path)) return path;
  const rest = path.replace(/^[~.]([/\\]|$)/, "");
  return rest ? [home.replace(/[/\\]$/, ""), rest].join(home.includes("\\") ? "\\" : "/") : home;
}
