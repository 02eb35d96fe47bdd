import { openingChart } from "../../machines/hosts/opening.ts";
import type { Core } from "../core.ts";
import { groupOf } from "../runtime/registry.ts";
import { needsStart } from "./needs-start.ts";
import { paneOf } from "./pane-of.ts";
import type { Folders, PaneWorks } from "./ports.ts";

/** What an opening's chart has done in the world. Each job may run twice. */
export function runOpeningJobs(core: Core, panes: PaneWorks, folders: Folders): void {
  const { runtime, presence, launcher, processes, environments } = core;
  const { actors } = runtime;

  /** A tab that was made anew has another id, which those who came back to it before know. */
  function presentTab(workspace: string, tab: string | null): string | null {
    const openings = tab ? actors.living(openingChart, groupOf.workspace(workspace)) : [];
    const session = openings.find(({ context }) => context.resumes && context.tab === tab && context.session)?.context
      .session;
    return (session && actors.get(session)?.about.tab) || tab;
  }

  runtime.onEffect(openingChart, "trust.remember", (_, { context }) => folders.rememberTrust(context.cwd));

  runtime.onJob(openingChart, "folder.check", async (_, { context }) => ({
    type: "checked" as const,
    trust: await folders.check(context.cwd),
  }));

  runtime.onJob(openingChart, "pi.start", async (_, { id, context }, again) => {
    if (!(await needsStart(runtime, id, "underWay.starting", again))) return undefined;
    const { workspace, label, cwd, transcript, model, trusted, headless } = context;
    const launch = { actor: id, run: 1, cwd, transcript, model, trusted, environment: environments.of(workspace, id) };
    const where = { workspace, label, tab: presentTab(workspace, context.tab) };
    const started = (!headless && (await panes.startSession(launch, where))) || {
      process: await launcher.start(launch, () => presence.check(id)),
      pane: null,
      ownTab: null,
    };
    return { type: "started" as const, ...started };
  });

  runtime.onJob(openingChart, "tab.label", async (_, { context: { session, label, ownTab } }) => {
    const agent = actors.get(session ?? "");
    const pane = agent && paneOf(agent);
    // It may have been moved into one of the user's own tabs since.
    if (pane && agent.about.tab === ownTab) await panes.labelTab(pane, label);
    return undefined;
  });

  runtime.onJob(openingChart, "remains.clear", async (_, { id, context: { process, pane } }) => {
    if (process) await processes.end(process);
    if (pane) await panes.close(pane);
    return { type: "cleared" as const, errors: (await launcher.errorOutput(id)).slice(-500) };
  });
}
