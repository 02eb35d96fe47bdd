import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/ui.css";
import { options, render } from "preact";
import { connect } from "./net/connection.ts";
import { watchNet } from "./net/net-store.ts";
import { App } from "./shell/app.tsx";

// A hidden tab draws nothing: Preact keeps what has changed, and renders it when the tab is shown.
options.debounceRendering = (draw) => {
  if (document.hidden) document.addEventListener("visibilitychange", draw, { once: true });
  else queueMicrotask(draw);
};

watchNet();
connect();
render(<App />, document.body);
