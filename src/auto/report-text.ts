import type { AutoStatus } from "../../machines/auto/chart.ts";
import type { Report, ReportedCar, ReportedItem } from "../../machines/auto/report.ts";
import { workspaceName } from "../../machines/hosts/workspace.ts";
import { oneLine } from "../../machines/one-line.ts";

const rowsShown = 50;

const when = (at: number): string => new Date(at).toLocaleString("sv").slice(0, 16);

const carLine = ({ workspace, branch, reason }: ReportedCar): string =>
  `${branch} in ${workspaceName(workspace)}${reason ? `: ${oneLine(reason)}` : ""}`;

const itemLine = ({ name, kind, text }: ReportedItem): string => `${name}, ${kind}: ${oneLine(text)}`;

function section(title: string, lines: string[]): string[] {
  const more = lines.length > rowsShown ? [`… and ${lines.length - rowsShown} more (--json has all)`] : [];
  return [`${title}: ${lines.length}`, ...[...lines.slice(0, rowsShown), ...more].map((line) => `  ${line}`)];
}

export function reportText({ since, landed, dropped, parked, refused, decided, cost }: Report): string {
  return [
    `Since ${when(since)}`,
    ...section("Landed", landed.map(carLine)),
    ...section("Dropped", dropped.map(carLine)),
    ...section(
      "Parked for you",
      parked.map((item) => `${item.id}  ${itemLine(item)}`),
    ),
    ...section("Refused", refused.map(itemLine)),
    ...section(
      "Decided by towers",
      decided.map((decision) => `${itemLine(decision)} → ${decision.answer} (basis: ${oneLine(decision.basis)})`),
    ),
    `Cost: $${cost.toFixed(2)}`,
  ].join("\n");
}

export function autoText({ on, until }: AutoStatus): string {
  if (!on) return "Auto mode is off.";
  return `Auto mode is on, until ${until ? when(until) : "sb auto off"}. Questions return at once, permissions are denied, the rest is parked.`;
}
