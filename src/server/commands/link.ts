import { readFile, stat } from "node:fs/promises";
import type { Letters } from "../../../actors/link/letters.ts";
import type { Runtime } from "../../../actors/runtime/runtime.ts";
import { isQuestion, type Letter, setbackWords } from "../../../machines/link/letter.ts";
import { teammateChart, teammateId } from "../../../machines/link/teammate.ts";
import { trustWords } from "../../../machines/link/trust.ts";
import type { LetterView } from "../../../machines/link/views.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { counted } from "../../../machines/words.ts";
import { parseInvitation } from "../../link/crypto/invitation.ts";
import { findTeam } from "../../link/find.ts";
import { projectFolder, typedPath } from "../../link/project-folder.ts";
import { relayList } from "../../link/relay-origin.ts";
import type { LinkServices } from "../../link/services.ts";
import type { Team } from "../../link/team.ts";
import { confirmWords, inviteWords, joinWords, letterWords, linkWords, teamWords } from "../../link/words.ts";
import { checkSmallFile } from "../../project/small-file.ts";
import type { linkCommands } from "../../protocol/commands/link.ts";
import { type HandlerOf, type Handlers, untilCancelled } from "../handler.ts";

const inviteKilobytes = 64;

function given(value: string | undefined, what: string): string {
  if (value) return value;
  throw new Refusal("usage", `${what} is missing.`);
}

async function inviteText(typed: string, cwd: string | null): Promise<string> {
  if (!typed.startsWith("@")) return typed;
  const path = typedPath(typed.slice(1), cwd);
  checkSmallFile(path, await stat(path).catch(() => null), inviteKilobytes);
  return readFile(path, "utf8");
}

/** Resolves with a letter once it is answered or has failed. */
function outcomeOf(letters: Letters, id: string, signal: AbortSignal): Promise<Letter> {
  const letter = letters.get(id);
  if (letter?.direction !== "out" || !isQuestion(letter)) {
    throw new Refusal("no-message", `this computer sent no question ${id}. See: sb link messages`);
  }
  return new Promise((resolve, reject) => {
    const look = (changed: Letter): void => {
      if (changed.id !== id || (changed.state !== "answered" && changed.state !== "failed")) return;
      stop();
      resolve(changed);
    };
    const stop = letters.onChange(look);
    signal.addEventListener("abort", () => {
      stop();
      reject(new Refusal("cancelled", "the wait was cancelled."));
    });
    look(letter);
  });
}

export function linkHandlers(runtime: Runtime, services: LinkServices): Handlers<typeof linkCommands> {
  const { device, teams, invites, letters, confirms, requests, overview, acts } = services;
  const chosen = (who: string | undefined): Team[] => (who ? [findTeam(teams.list(), who)] : teams.list());
  const markRead = (teammate: string): void => runtime.tell(teammateChart, teammateId(teammate), { type: "dismiss" });

  const answering = (forwarded: boolean): HandlerOf<(typeof linkCommands)["link.confirm"]> => ({
    run({ input: { id, verdict } }) {
      if (id && verdict) confirms.answer(id, verdict);
      const open = confirms.list().filter(({ kind }) => forwarded === (kind === "forwarded"));
      return id && !verdict ? open.filter((confirm) => confirm.id === id) : open;
    },
    text: (open, { input: { verdict } }) =>
      verdict
        ? verdict === "allow"
          ? "Allowed."
          : "Denied."
        : open.map(confirmWords).join("\n\n") || "Nothing waits.",
  });

  return {
    link: { run: () => overview.whole(), text: linkWords },
    "link.watch": { run: ({ send, signal }) => untilCancelled(signal, overview.watch(send)) },
    "link.on": {
      run({ input: { name } }) {
        if (name) device.name = name;
        overview.changed();
        return overview.whole();
      },
      text: linkWords,
    },
    "link.create": {
      async run({ input, caller }) {
        const relay = relayList(input.relay);
        const folder = await projectFolder(typedPath(given(input.dir, "the project's folder"), caller.cwd));
        return { team: await teams.create(relay, folder, given(input.token, "--token"), input.name) };
      },
      text: ({ team }) => `Created team ${team}. Invite a teammate with: sb link invite`,
    },
    "link.invite": { run: ({ input }) => acts.invite(input).perform(null), text: inviteWords },
    "link.invite.show": { run: ({ input }) => invites.show(chosen(input.team)), text: inviteWords },
    "link.invite.cancel": {
      run: ({ input }) => ({ cancelled: chosen(input.team).reduce((sum, team) => sum + invites.cancel(team), 0) }),
      text: ({ cancelled }) => `Ended ${counted(cancelled, "invite")}.`,
    },
    "link.join": {
      async run({ input, caller }) {
        const invitation = parseInvitation(await inviteText(given(input.invite, "the invite"), caller.cwd));
        const folder = await projectFolder(typedPath(given(input.dir, "the project's folder"), caller.cwd));
        return {
          words: await teams.join(invitation, folder),
          team: invitation.team,
          pinned: invitation.isPinned ?? false,
        };
      },
      text: ({ words, pinned }) =>
        pinned
          ? "The invite is pinned to one device, and needs no safety words. If that is this computer, it is let in as soon as the inviter is online. See: sb link"
          : `Your safety words: ${words}\nTell them to the inviter yourself, in a call or in person.`,
    },
    "link.requests": {
      run: () => teams.list().flatMap((team) => invites.requests(team)),
      text: (joins) => joins.map(joinWords).join("\n\n") || "Nobody waits to join.",
    },
    "link.approve": {
      run: async ({ input }) => overview.team(await invites.approve(input.id, input.words)),
      text: teamWords,
    },
    "link.trust": {
      run: ({ input }) => acts.trust(input).perform(null),
      text: ({ level }, { input }) => `${input.device} is trusted at ${level}: ${trustWords[level]}.`,
    },
    "link.role": { run: ({ input }) => acts.role(input).perform(null), text: teamWords },
    "link.remove": { run: ({ input }) => acts.remove(input).perform(null), text: teamWords },
    "link.rotate": { run: ({ input }) => acts.rotate(input).perform(null), text: teamWords },
    "link.relays": {
      async run({ input }) {
        const team = findTeam(teams.list(), input.team);
        await teams.move(team, relayList(input.relays), input.here ?? false);
        return overview.team(team);
      },
      text: teamWords,
    },
    "link.leave": {
      run: ({ input }) => acts.leave(input).perform(null),
      text: ({ told }) =>
        `This computer has left.${told ? "" : " The others do not know yet; an admin can remove it."}`,
    },
    "link.send": {
      run: ({ input }) => acts.send(input).perform(null),
      text: ({ id }, { input }) => `Queued ${id} for ${input.device}. For its answer: sb link wait ${id}`,
    },
    "link.messages": {
      run({ input }) {
        const latest = letters.latest(input.limit);
        for (const teammate of new Set(latest.map((letter) => letter.device))) markRead(teammate);
        return latest;
      },
      text: (latest) => latest.map(letterWords).join("\n\n") || "No messages yet.",
    },
    "link.follow": {
      run({ input, send, signal }) {
        const show = (letter: LetterView): void => runtime.transaction.afterCommit(() => send(letter));
        for (const letter of letters.latest(input.limit)) show(letter);
        return untilCancelled(
          signal,
          letters.onChange((letter) => show(letters.viewOf(letter))),
        );
      },
      line: letterWords,
    },
    "link.wait": {
      async run({ input: { id }, signal }) {
        const question = await outcomeOf(letters, id, signal);
        markRead(question.device);
        const answer = letters.answerTo(id);
        if (answer) return letters.viewOf(answer);
        throw new Refusal("message-failed", `${id} got no answer: ${setbackWords[question.setback ?? "unanswered"]}.`);
      },
      text: letterWords,
    },
    "link.confirm": answering(false),
    "link.answer": answering(true),
    "link.request": {
      run: ({ input: { action, reason, ...args }, caller }) => ({
        id: requests.ask(caller.sender, action, args, reason),
      }),
      text: ({ id }) => `Asked the boss (${id}). Nothing is done yet; you are told how it ends.`,
    },
  };
}
