import { type AnalysisRequest, useOperation } from "@/api";
import { counted, Loaded } from "@/kit";

const UNITS = [
  [1e12, "TB"],
  [1e9, "GB"],
  [1e6, "MB"],
] as const;

function inBytes(bytes: number): string {
  const [size, unit] = UNITS.find(([size]) => bytes >= size) ?? [1e3, "kB"];
  return `${Math.round((bytes / size) * 10) / 10} ${unit}`;
}

/** What a warehouse will bill. */
export function ScanCost({ request }: { request: AnalysisRequest }) {
  const estimate = useOperation("estimate_scans", { request }, { once: true });
  return (
    <Loaded query={estimate}>
      {(scans) =>
        scans && (
          <p>
            {scans.rows > 0 && (
              <>
                About <strong>{inBytes(scans.bytes)}</strong> in {counted(scans.rows, "row")} are scanned, a
                few times each.
              </>
            )}
            {scans.unknown > 0 &&
              ` The size of ${counted(scans.unknown, "table")} with no statistics is unknown.`}
            {scans.over_budget > 0 &&
              ` Of ${counted(scans.over_budget, "table")} over the budget, a part is read or nothing.`}
          </p>
        )
      }
    </Loaded>
  );
}
