import { render } from "preact";
import { Statechart } from "../../web/inspector/statechart.tsx";

/** A text's box includes the space between lines. */
const leading = 2;

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y + leading < b.y + b.height && b.y + leading < a.y + a.height;

/** Draws a chart, and returns the texts that leave their frame, or touch another text or frame. */
function faultsOf(drawing) {
  const host = document.body.appendChild(document.createElement("div"));
  render(<Statechart drawing={drawing} states={[]} lights={new Map()} />, host);
  const boxes = new Map([...host.querySelectorAll("text, .frame")].map((it) => [it, it.getBBox()]));
  const obstacles = [...host.querySelectorAll("text, .label > .frame, .leaf > .frame")];
  const faults = [...host.querySelectorAll("text")].filter((text) => {
    const own = text.closest(".state, .label").querySelector(".frame");
    const [box, frame] = [boxes.get(text), boxes.get(own)];
    const touches = (other) => other !== text && other !== own && overlap(box, boxes.get(other));
    // A lit row's letters can be read only on its highlight.
    const ground = text.closest(".transition")?.querySelector("rect").getBBox() ?? frame;
    return box.x + box.width > ground.x + ground.width || obstacles.some(touches);
  });
  host.remove();
  return faults.map(({ textContent }) => textContent);
}

/** Runs in the page. */
export async function labelFaults(chart) {
  const whole = await (await fetch(`chart-${chart}.json`)).json();
  return [whole, ...Object.values(whole.focused ?? {})].flatMap(faultsOf);
}
