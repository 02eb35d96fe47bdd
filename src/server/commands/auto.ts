import type { AutoMode } from "../../../actors/auto/auto-mode.ts";
import type { Report } from "../../../machines/auto/report.ts";
import { readMoment } from "../../auto/read-moment.ts";
import { autoText, reportText } from "../../auto/report-text.ts";
import type { autoCommands } from "../../protocol/commands/auto.ts";
import type { Handlers } from "../handler.ts";

export function autoHandlers(auto: AutoMode, report: (since?: number) => Report): Handlers<typeof autoCommands> {
  return {
    auto: { run: () => auto.status(), text: autoText },
    "auto.on": {
      run({ input: { until } }) {
        auto.switchOn(until ? readMoment(until, Date.now(), "future") : null);
        return auto.status();
      },
      text: autoText,
    },
    "auto.off": {
      run() {
        auto.switchOff();
        return { ...auto.status(), report: report() };
      },
      text: (status) => `${autoText(status)}\n\n${reportText(status.report)}`,
    },
    report: {
      run: ({ input: { since } }) => report(since ? readMoment(since, Date.now(), "past") : undefined),
      text: reportText,
    },
  };
}
