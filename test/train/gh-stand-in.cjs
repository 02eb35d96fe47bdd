/**
 * The part of the GitHub CLI that trains use, on the bare repository that is `origin`. A pull request's hosted
 * check fails if its head has a file named `hosted-bad`, and in the second pull request, as a flake. A file named `disliked` draws a review that asks for changes.
 * The file `base-status` in the home gives the base a commit status.
 */
const { execFileSync } = require("node:child_process");
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { parseArgs } = require("node:util");

const file = `${process.env.HOME}/pull-requests.json`;
const baseFile = `${process.env.HOME}/base-status`;
const pulls = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
const run = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();
const git = (...args) => run("-C", `${process.cwd()} remote.git`, ...args);
const strings = ["head", "base", "state", "json", "title", "body", "match-head-commit"];
const options = Object.fromEntries([
  ...strings.map((name) => [name, { type: "string" }]),
  ["merge", { type: "boolean" }],
]);
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const pull = pulls.find(({ url }) => url === positionals[2]);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function view(entry) {
  if (entry.state === "OPEN") entry.headRefOid = git("rev-parse", entry.head);
  const files = git("ls-tree", "--name-only", entry.headRefOid).split("\n");
  const conclusion = files.includes("hosted-bad") || entry.number === 2 ? "FAILURE" : "SUCCESS";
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
  list() {
    const fields = (entry) => Object.fromEntries(values.json.split(",").map((field) => [field, entry[field]]));
    // A stranger has a branch of the same name in a fork.
    const forked = { number: 99, url: "forked", state: "OPEN", headRefOid: "f".repeat(40), isCrossRepository: true };
    return JSON.stringify([forked, ...pulls.filter(({ head }) => head === values.head).map(view)].map(fields));
  },
  create() {
    if (pulls.some(({ head, state }) => head === values.head && state === "OPEN"))
      fail("a pull request already exists");
    const number = pulls.length + 1;
    pulls.push({ ...values, number, url: `https://example.org/o/r/pull/${number}`, state: "OPEN", mergeCommit: null });
    return pulls.at(-1).url;
  },
  edit: () => Object.assign(pull, values).url,
  close: () => void Object.assign(pull, { state: "CLOSED" }),
  merge() {
    const { headRefOid, mergeStateStatus } = view(pull);
    if (values["match-head-commit"] !== headRefOid) fail("Head branch was modified. Review and try the merge again.");
    if (mergeStateStatus !== "CLEAN") fail("the base branch policy prohibits the merge.");
    const tree = git("merge-tree", "--write-tree", pull.base, headRefOid);
    const oid = git("commit-tree", tree, "-p", pull.base, "-p", headRefOid, "-m", `Merge pull request #${pull.number}`);
    git("update-ref", `refs/heads/${pull.base}`, oid);
    Object.assign(pull, { state: "MERGED", mergeCommit: { oid } });
  },
};

function api(path) {
  const comments = [{ id: 7, user: { login: "rev" }, path: "disliked", line: 1, body: "Rename it" }];
  const status = existsSync(baseFile) ? [{ context: "ci", state: readFileSync(baseFile, "utf8") }] : [];
  if (path.includes("/status")) return JSON.stringify({ statuses: status });
  return JSON.stringify(
    path.includes("/check-runs") ? { check_runs: [{ name: "ci", conclusion: "success" }] } : comments,
  );
}

const before = JSON.stringify(pulls);
const output = positionals[0] === "api" ? api(positionals[1]) : commands[positionals[1]]();
if (JSON.stringify(pulls) !== before) {
  writeFileSync(`${file}.new`, JSON.stringify(pulls));
  renameSync(`${file}.new`, file);
}
if (output) console.log(output);
