import { expect, test } from "vitest";
import { commandsOf } from "../../src/protocol/shell-words.ts";

test.each([
  ["cd 'my app' && CI=1 timeout 5m npm test | tail", [["cd", "my app"], ["npm", "test"], ["tail"]]],
  ['echo "a; npm test" a\\ b # npm test', [["echo", "a; npm test", "a b"]]],
  [
    "for w in a; do git \\\n  status $(pwd); done",
    [["for", "w", "in", "a"], ["git", "status", "$"], ["pwd"], ["done"]],
  ],
  ["cat <<'EOF' >notes\ndon't npm test\nEOF\nmake", [["cat", ">notes"], ["make"]]],
])("the shell line %j holds the commands %j", (line, commands) => {
  expect(commandsOf(line)).toEqual(commands);
});
