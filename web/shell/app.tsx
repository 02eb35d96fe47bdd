import "./shell.css";
import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { connection } from "../net/connection.ts";
import { Icon } from "../ui/icon.tsx";
import { Empty } from "../ui/layout.tsx";
import { Toasts } from "../ui/toast.tsx";
import { allViews } from "./all-views.ts";
import { Lazy } from "./lazy.tsx";
import { overlay } from "./overlay.ts";
import { useRoute } from "./route.ts";
import { Sidebar, TabBar } from "./sidebar.tsx";

export function App(): JSX.Element {
  const route = useRoute();
  const state = useSelector(connection, (it) => it);
  const above = useSelector(overlay, (it) => it);
  const [id, ...path] = route;
  const view = allViews.find((it) => it.id === id);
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
      {!view?.bare && <Sidebar />}
      <main class="stage">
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
      <Toasts />
    </div>
  );
}
