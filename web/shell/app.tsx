import "./shell.css";
import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { connection } from "../net/connection.ts";
import { useWaiting } from "../net/queue-store.ts";
import { useFreshNames } from "../net/workspace-names.ts";
import KeysHelp from "../palette/keys-help.tsx";
import Palette from "../palette/palette.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty } from "../ui/layout.tsx";
import { Toasts } from "../ui/toast.tsx";
import { allViews, viewOf } from "./all-views.ts";
import { shortcuts } from "./keys.ts";
import { Lazy } from "./lazy.tsx";
import { overlay } from "./overlay.ts";
import { useRoute } from "./route.ts";
import { Sidebar, TabBar } from "./sidebar.tsx";

const close = (): void => overlay.set(null);

/** For screen readers, what the title's count is for the eye. */
function WaitingCount(): JSX.Element {
  const { length } = useWaiting();
  return (
    <div class="unseen" role="status">
      {length > 0 && `${length} waiting for you`}
    </div>
  );
}

export function App(): JSX.Element {
  const route = useRoute();
  const state = useSelector(connection, (it) => it);
  const above = useSelector(overlay, (it) => it);
  useFreshNames();
  const [id, ...path] = route;
  const view = viewOf(id);
  useEffect(() => overlay.set((open) => (open === "menu" ? null : open)), [route]);
  if (state === "signed-out") {
    return (
      <main class="app">
        <Empty icon="lock" title="Signed out">
          Open the address that <code>sb gui</code> prints. On a phone, <a href="./">pair it again</a>.
        </Empty>
      </main>
    );
  }
  return (
    <div class="app" data-menu={above === "menu"} data-connection={state}>
      <button type="button" class="skip button" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the view
      </button>
      {!view?.bare && <Sidebar />}
      <main class="stage" tabIndex={-1}>
        <div role="status">
          {state === "lost" && (
            <p class="lost">
              <Icon name="alert" /> Connection lost. Reconnecting; your drafts are kept.
            </p>
          )}
        </div>
        <fieldset class="controls" disabled={state === "lost"}>
          {view ? <Lazy key={id} load={view.load} props={{ path }} /> : <Empty icon="search" title="No such view" />}
        </fieldset>
      </main>
      {!view?.bare && <TabBar />}
      {above === "palette" && <Palette views={allViews} shortcuts={shortcuts} onClose={close} />}
      {above === "keys" && <KeysHelp shortcuts={shortcuts} onClose={close} />}
      <Toasts onlyProblems={view?.bare ?? false} />
      <WaitingCount />
    </div>
  );
}
