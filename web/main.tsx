import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/ui.css";
import { options, render } from "preact";
import { connect } from "./net/connection.ts";
import { watchHappenings } from "./net/happenings.ts";
import { watchMail } from "./net/mail-store.ts";
import { watchNet } from "./net/net-store.ts";
import { watchQueue } from "./net/queue-store.ts";
import { watchAlerts } from "./shell/alerts.ts";
import { App } from "./shell/app.tsx";
import { listenToKeys } from "./shell/keys.ts";

// A hidden tab draws nothing: Preact keeps what has changed, and renders it when the tab is shown.
options.debounceRendering = (draw) => {
  if (document.hidden) document.addEventListener("visibilitychange", draw, { once: true });
  else queueMicrotask(draw);
};

watchNet();
watchQueue();
watchMail();
watchHappenings();
watchAlerts();
listenToKeys();
connect();
// A task of its own: with the loading of the modules it would be a long one.
setTimeout(() => render(<App />, document.body));
