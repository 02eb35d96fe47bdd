import { useEffect, useRef, useState } from "preact/hooks";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { InputOf } from "../../src/protocol/client.ts";
import type { ItemOf, OutputOf } from "../../src/protocol/command.ts";
import type { CommandName, Commands } from "../../src/protocol/commands/index.ts";
import { toast } from "../ui/toast.tsx";
import { client, connection, whileOnline } from "./connection.ts";

export type Output<Name extends CommandName> = OutputOf<Commands[Name]>;
export type Item<Name extends CommandName> = ItemOf<Commands[Name]>;

/** Runs a command. Without a connection it is refused, so that nothing happens later by surprise. */
export async function run<Name extends CommandName>(command: Name, input: InputOf<Name>): Promise<Output<Name>> {
  if (connection.get() !== "online") throw new Refusal("no-server", "There is no connection to the server.");
  return client.request(command, input);
}

/** Runs a command for a button: a refusal is shown as a notice. Resolves with whether it was done. */
export async function act<Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  doneText?: string,
): Promise<boolean> {
  try {
    await run(command, input);
    if (doneText) toast(doneText);
    return true;
  } catch (error) {
    toast(reasonOf(error), { tone: "bad" });
    return false;
  }
}

export interface Loaded<Data> {
  /** Undefined until the first answer. It stays while the connection is lost. */
  data: Data | undefined;
  error: string | null;
}

/** What was loaded for one request is never shown for another. */
function useLoaded<Data>(key: string): [Loaded<Data>, (data: Data | undefined, error?: unknown) => void] {
  const [held, hold] = useState<Loaded<Data> & { key: string }>();
  return [
    held?.key === key ? held : { data: undefined, error: null },
    (data, error) => hold({ key, data, error: error ? reasonOf(error) : null }),
  ];
}

/** Asks now, after each reconnection, and when `version` changes (an actor's `seq`, say). A null input asks nothing. */
export function useQuery<Name extends CommandName>(
  command: Name,
  input: InputOf<Name> | null,
  version?: unknown,
): Loaded<Output<Name>> & { reload(): void } {
  const key = JSON.stringify([command, input]);
  const [loaded, set] = useLoaded<Output<Name>>(key);
  const reload = useRef(() => {});
  useEffect(() => {
    if (input === null) return;
    return whileOnline((signal) => {
      // One request at a time: changes that come faster than answers share the next one.
      let wanted = 0;
      const ask = async (): Promise<void> => {
        if (wanted++ > 0) return;
        while (wanted > 0 && !signal.aborted) {
          wanted = 1;
          await client
            .request(command, input, { signal })
            .then(set, (error) => signal.aborted || set(undefined, error));
          wanted--;
        }
      };
      reload.current = ask;
      void ask();
    });
  }, [key]);
  const asked = useRef(version);
  useEffect(() => {
    if (asked.current !== version && input !== null) reload.current();
    asked.current = version;
  }, [version]);
  return { ...loaded, reload: () => reload.current() };
}

/**
 * Follows a stream. `fold` gets undefined with the first item, also when the stream starts over after a
 * reconnection. Without it, the data is the latest item.
 */
export function useStream<Name extends CommandName, Data = Item<Name>>(
  command: Name,
  input: InputOf<Name> | null,
  fold: (data: Data | undefined, item: Item<Name>) => Data = (_, item) => item as Data,
): Loaded<Data> {
  const key = JSON.stringify([command, input]);
  const [loaded, set] = useLoaded<Data>(key);
  useEffect(() => {
    if (input === null) return;
    return whileOnline((signal) => {
      let data: Data | undefined;
      const onItem = (item: Item<Name>): void => {
        data = fold(data, item);
        set(data);
      };
      client.request(command, input, { signal, onItem }).catch((error) => signal.aborted || set(data, error));
    });
  }, [key]);
  return loaded;
}

/** Follows a stream for as long as the page is open. `isFirst` marks the first item of each connection. */
export function follow<Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  take: (item: Item<Name>, isFirst: boolean) => void,
): void {
  whileOnline((signal) => {
    let count = 0;
    client
      .request(command, input, { signal, onItem: (item) => take(item, count++ === 0) })
      .catch((error) => signal.aborted || toast(reasonOf(error), { tone: "bad" }));
  });
}
