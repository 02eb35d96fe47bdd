import { dirname } from "node:path";
import { piCli } from "../support/pi.ts";

/** Puts a `pi` on the net's PATH that runs `first`, and fails for the model `nowhere/none` without the cost of a start. */
export function wrapPi(net, first = "") {
  const script = `#!/bin/sh
case "$*" in *nowhere/none*) echo "No model nowhere/none" >&2; exit 1 ;; esac
${first}
exec node '${piCli}' "$@"
`;
  net.env.PATH = `${dirname(net.write("bin/pi", script, { mode: 0o755 }))}:${net.env.PATH}`;
}
