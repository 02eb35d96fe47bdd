import type { ClaudeCourier } from "../../actors/claude/courier.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { limitChart } from "../../machines/spend/limit-chart.ts";
import { afterLimit } from "../protocol/usage-limit.ts";
import type { Net } from "../server/net.ts";

export function wakeAfterLimits({ core: { runtime, presence, mail } }: Net, courier: ClaudeCourier): void {
  runtime.onJob(limitChart, "agent.wake", async (_, { id, context: { agent } }) => {
    if (runtime.actors.of(sessionChart, agent)?.context.program !== "claude") return undefined;
    const isConnected = presence.isConnected(agent);
    if (!isConnected && (await courier.wake(agent, afterLimit))) return undefined;
    return () => {
      if (!runtime.actors.get(id)?.active.has("retrying")) return;
      mail.notify(agent, afterLimit, { wakes: true });
      // No hook listens, so only the boss can get it going.
      if (!isConnected) runtime.tell(sessionChart, agent, { type: "report", activity: "failed", dialog: null });
    };
  });
}
