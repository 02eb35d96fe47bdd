import type { ComponentType, JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import { Empty } from "../ui/layout.tsx";
import type { Loader } from "./view.ts";

const loaded = new Map<unknown, unknown>();

/** Shows a component once its code has come. If it fails, the rest of the page works on. Give it a `key`. */
export function Lazy<Props extends object>({ load, props }: { load: Loader<Props>; props: Props }): JSX.Element | null {
  const [outcome, settle] = useState<{ error?: unknown }>({});
  const [crash] = useErrorBoundary((error) => console.error(error));
  const Loaded = loaded.get(load) as ComponentType<Props> | undefined;
  useLayoutEffect(() => {
    if (Loaded) return;
    load().then(
      (module) => {
        loaded.set(load, module.default);
        settle({});
      },
      (error: unknown) => settle({ error }),
    );
  }, [load]);
  const error: unknown = crash ?? outcome.error;
  if (!error) return Loaded ? <Loaded {...props} /> : null;
  return (
    <Empty icon="alert" title="This view could not be shown">
      {reasonOf(error)}. Reload the page; your drafts are kept.
    </Empty>
  );
}
