/** What a user sees of the stored net, less what changes with time. */
export async function shownBy(net, repository) {
  const { client } = await net.connect({ cwd: repository });
  const actors = (await client.request("actor.ls", { all: true })).filter(({ position }) => position !== "train");
  const rows = (steps) => steps.map(({ seq, event, refusal }) => [seq, event, refusal?.code ?? null].join(" "));
  const { device, teams } = await client.request("link", {});
  const letters = await client.request("link.messages", {});
  return {
    actors: Object.fromEntries(
      actors.map(({ id, name, position, parent, ended }) => [id, { name, position, parent, ended }]),
    ),
    journal: rows(await client.request("actor.log", { who: "lead" })),
    todos: (await client.request("actor.show", { who: "lead" })).context.todos,
    queued: (await client.request("messages.queued", { who: "reader" })).map(({ text }) => text),
    memory: (await client.request("memory", {})).map(({ text }) => text),
    claims: (await client.request("claims", {})).map(({ resources }) => resources),
    conversation: (await client.request("transcript.page", { who: "w" })).entries.map(({ role, text }) => [role, text]),
    spent: (await client.request("cost", { since: "7d" })).total,
    device,
    // The names come out of the roster only with this computer's keys.
    teams: teams.map(({ id, name, epoch, members }) => ({
      ...{ id, name, epoch },
      members: members.map((member) => [member.device, member.name, member.role, member.trust].join(" ")),
    })),
    letters: letters.map(({ id, direction, name, state, text }) => [id, direction, name, state, text].join(" ")),
    cars: (await client.request("train.log", {})).cars.map(({ branch, head, state }) => ({ branch, head, state })),
  };
}
