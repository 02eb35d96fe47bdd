import { once } from "node:events";
import { createServer } from "node:net";
import { parseArgs } from "node:util";

const strings = ["head", "base", "state", "json", "title", "body", "match-head-commit", "hostname"];
const options = Object.fromEntries([
  ...strings.map((name) => [name, { type: "string" }]),
  ["merge", { type: "boolean" }],
]);

/** Sends its arguments to the test's process, which spares each call a start of Node. */
const script = (port) => `#!/usr/bin/env bash
exec 3<>/dev/tcp/127.0.0.1/${port}
printf '%s\\0' "$#" "$@" >&3
read -r code <&3
cat <&3 >&$((code + 1))
exit $code
`;

/**
 * Puts in `bin/gh` the part of the GitHub CLI that trains use, on a bare repository. A pull request's hosted check
 * fails if its head has a file named `hosted-bad`, or its number is `flakyPull`. A file named `disliked` draws a
 * review that asks for changes. `baseStatus` gives the base a commit status.
 */
export async function standInForGh(net, remote) {
  const pulls = [];
  const host = { pulls, baseStatus: null, flakyPull: null };
  const git = (...args) => net.git(remote, ...args);

  function view(entry) {
    if (entry.state === "OPEN") entry.headRefOid = git("rev-parse", entry.head);
    const files = git("ls-tree", "--name-only", entry.headRefOid).split("\n");
    const conclusion = files.includes("hosted-bad") || entry.number === host.flakyPull ? "FAILURE" : "SUCCESS";
    const isDisliked = files.includes("disliked");
    return {
      ...entry,
      updatedAt: new Date().toISOString(),
      mergeStateStatus: conclusion === "SUCCESS" && !isDisliked ? "CLEAN" : "BLOCKED",
      reviewDecision: isDisliked ? "CHANGES_REQUESTED" : "",
      reviews: isDisliked
        ? [{ id: "R1", author: { login: "rev" }, body: "Not like this", state: "CHANGES_REQUESTED" }]
        : [],
      comments: [],
      statusCheckRollup: [
        { __typename: "CheckRun", name: "ci", status: "COMPLETED", conclusion, detailsUrl: "https://example.org/run" },
        { __typename: "StatusContext", context: "lint", state: "SUCCESS", targetUrl: "" },
      ],
    };
  }

  const commands = {
    list(values) {
      const fields = (entry) => Object.fromEntries(values.json.split(",").map((field) => [field, entry[field]]));
      // A stranger has a branch of the same name in a fork.
      const forked = { number: 99, url: "forked", state: "OPEN", headRefOid: "f".repeat(40), isCrossRepository: true };
      return JSON.stringify([forked, ...pulls.filter(({ head }) => head === values.head).map(view)].map(fields));
    },
    create(values) {
      if (pulls.some(({ head, state }) => head === values.head && state === "OPEN"))
        throw new Error("a pull request already exists");
      const number = pulls.length + 1;
      pulls.push({
        ...values,
        number,
        url: `https://example.org/o/r/pull/${number}`,
        state: "OPEN",
        mergeCommit: null,
      });
      return pulls.at(-1).url;
    },
    edit: (values, pull) => Object.assign(pull, values).url,
    close: (_, pull) => void Object.assign(pull, { state: "CLOSED" }),
    merge(values, pull) {
      const { headRefOid, mergeStateStatus } = view(pull);
      if (values["match-head-commit"] !== headRefOid)
        throw new Error("Head branch was modified. Review and try the merge again.");
      if (mergeStateStatus !== "CLEAN") throw new Error("the base branch policy prohibits the merge.");
      const tree = git("merge-tree", "--write-tree", pull.base, headRefOid);
      const oid = git(
        "commit-tree",
        tree,
        "-p",
        pull.base,
        "-p",
        headRefOid,
        "-m",
        `Merge pull request #${pull.number}`,
      );
      git("update-ref", `refs/heads/${pull.base}`, oid);
      Object.assign(pull, { state: "MERGED", mergeCommit: { oid } });
    },
  };

  function api(path, { hostname = "github.com" }) {
    if (hostname !== "example.org") throw new Error(`${hostname}: Not Found (HTTP 404)`);
    const comments = [{ id: 7, user: { login: "rev" }, path: "disliked", line: 1, body: "Rename it" }];
    const status = host.baseStatus ? [{ context: "ci", state: host.baseStatus }] : [];
    if (path.includes("/status")) return JSON.stringify({ statuses: status });
    return JSON.stringify(
      path.includes("/check-runs") ? { check_runs: [{ name: "ci", conclusion: "success" }] } : comments,
    );
  }

  function answer(args) {
    try {
      const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
      const [group, word, url] = positionals;
      const pull = pulls.find((entry) => entry.url === url);
      return `0\n${(group === "api" ? api(word, values) : commands[word](values, pull)) ?? ""}`;
    } catch (error) {
      return `1\n${error.message}`;
    }
  }

  const server = createServer((socket) => {
    let request = "";
    socket
      .setEncoding("utf8")
      .on("error", () => {})
      .on("data", (text) => {
        request += text;
        const [count, ...args] = request.split("\0").slice(0, -1);
        if (args.length === Number(count)) socket.end(answer(args));
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  net.onClose(() => server.close());
  net.write("bin/gh", script(server.address().port), { mode: 0o755 });
  return host;
}
