import { homedir } from "node:os";
import { bossHolder, type Claims } from "../../../actors/claims/claims.ts";
import { type Claim, claimsOf, isHeld } from "../../../actors/claims/clashes.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Runtime } from "../../../actors/runtime/runtime.ts";
import { until } from "../../../actors/runtime/until.ts";
import { claimChart } from "../../../machines/claims/claim.ts";
import { listResources, type Resource, shortForm } from "../../../machines/claims/resource.ts";
import { workspaceName } from "../../../machines/hosts/workspace.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { resolveResource } from "../../claims/resolve-resource.ts";
import type { ClaimView, claimsCommands } from "../../protocol/commands/claims.ts";
import { age } from "../../protocol/glance.ts";
import type { Caller, Handlers } from "../handler.ts";
import { table } from "../words.ts";

/** A `/boss` line claims for the session that it was typed in. */
export const holderOf = ({ actor }: Caller): string => actor?.id ?? bossHolder;
export const cwdOf = ({ cwd }: Caller): string => cwd ?? homedir();

const resolveAll = (words: readonly string[] | undefined, caller: Caller): Promise<Resource[]> =>
  Promise.all((words ?? []).map((word) => resolveResource(word, cwdOf(caller))));

const takenText = ({ resources, waitsFor }: ClaimView): string =>
  `${resources.join(", ")} is taken by ${waitsFor.join(", ")}.`;

const claimText = (view: ClaimView): string =>
  view.state === "held"
    ? `You hold ${view.resources.join(", ")}. Release it when you are done.`
    : `${takenText(view)} You are queued, and get a message when it is yours; leave it alone until then.`;

const releasedText = (released: string[]): string => `Released ${released.join(", ") || "nothing"}.`;

function claimsText(views: ClaimView[]): string {
  if (views.length === 0) return "Nothing is claimed.";
  const rows = views.map(({ name, state, waitsFor, since, resources, workspace }) => [
    name,
    state === "held" ? "holds" : `waits for ${waitsFor.join(", ")}`,
    age(since),
    resources.join(", "),
    workspace ? workspaceName(workspace) : "",
  ]);
  return table([["AGENT", "STATE", "FOR", "CLAIM", "WORKSPACE"], ...rows]);
}

export function claimsHandlers(
  runtime: Runtime,
  claims: Claims,
  writing: (caller: Caller, path: string) => Promise<void>,
): Handlers<typeof claimsCommands> {
  const { actors } = runtime;

  function viewOf(claim: Claim): ClaimView {
    const { id, holder, workspace, resources, waitsFor } = claim.context;
    return {
      id,
      holder,
      name: claims.nameOf(holder),
      workspace,
      resources: resources.map((resource) => shortForm(resource, workspace)),
      state: isHeld(claim) ? "held" : "waiting",
      waitsFor: waitsFor.map((other) => claims.nameOf(other)),
      since: claim.since,
    };
  }

  function release(holder: string, resources: Resource[] | "all", { workspace }: Caller): string[] {
    const released = claims.release(holder, resources);
    if (released.length > 0 || resources === "all") return released.map((resource) => shortForm(resource, workspace));
    const own = claimsOf(actors, holder).flatMap(({ context }) => context.resources);
    const cause = `${claims.nameOf(holder)} has no claim on ${listResources(resources, workspace)}`;
    throw new Refusal("not-claimed", `${cause}. Claimed: ${listResources(own, workspace) || "nothing"}.`);
  }

  return {
    claims: { run: () => actors.living(claimChart).map(viewOf), text: claimsText },
    "claims.change": {
      async run({ input, caller, finish }) {
        const [wanted, going] = await Promise.all([resolveAll(input.claim, caller), resolveAll(input.release, caller)]);
        const holder = holderOf(caller);
        return finish(() => ({
          released: going.length > 0 ? release(holder, input.release?.join() === "all" ? "all" : going, caller) : [],
          claim: wanted.length > 0 ? viewOf(claims.take(holder, caller.workspace, wanted)) : null,
        }));
      },
      text: ({ claim, released }) =>
        [released.length > 0 || !claim ? releasedText(released) : "", claim ? claimText(claim) : ""].join(" ").trim(),
    },
    "claims.take": {
      async run({ input, caller, signal, finish }) {
        const wanted = await resolveAll(input.what, caller);
        const holder = holderOf(caller);
        // Another command of the boss's may be waiting for the same claim.
        const bossHad = holder === bossHolder ? claimsOf(actors, holder) : [];
        // No message tells the boss of a grant, so a claim that no command waits for would be held for ever.
        const withdraw = ({ id, context: { resources } }: Claim): void =>
          finish(() => runtime.tell(claimChart, id, { type: "release", resources }));
        for (;;) {
          const claim = finish(() => claims.take(holder, caller.workspace, wanted));
          const view = viewOf(claim);
          if (isHeld(claim)) return view;
          // Refusals, so that `sb claim … && deploy` does not deploy.
          if (!input.wait) {
            if (holder !== bossHolder) throw new Refusal("claim-queued", claimText(view));
            if (!bossHad.some(({ id }) => id === claim.id)) withdraw(claim);
            throw new Refusal("claim-taken", `${takenText(view)} To wait for it, add --wait.`);
          }
          const isOver = await until(runtime, () => !actors.get(claim.id)?.active.has("open.waiting"), signal);
          if (actors.get(claim.id)?.active.has("open.held")) continue;
          if (!isOver && holder === bossHolder) withdraw(claim);
          throw new Refusal("claim-ended", `the wait ended without the claim. See: sb actor log ${claim.id}`);
        }
      },
      text: claimText,
    },
    "claims.release": {
      async run({ input, caller, finish }) {
        const holder = input.who ? findActor(actors, input.who, caller.actor).id : holderOf(caller);
        if (caller.role !== "boss" && holder !== holderOf(caller))
          throw new Refusal("forbidden", "only the boss can release another agent's claims.");
        const going = input.what?.length && input.what.join() !== "all" ? await resolveAll(input.what, caller) : "all";
        return finish(() => ({ released: release(holder, going, caller) }));
      },
      text: ({ released }) => releasedText(released),
    },
    "file.writing": { run: ({ input, caller }) => writing(caller, input.path).then(() => null) },
  };
}
