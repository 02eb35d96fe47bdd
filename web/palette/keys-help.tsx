import "./palette.css";
import type { JSX } from "preact";
import type { Shortcut } from "../shell/keys.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Scroll } from "../ui/layout.tsx";

export interface OverlayProps {
  shortcuts: Shortcut[];
  onClose(): void;
}

const cardKeys = [
  { keys: "Enter", title: "On a card: allow" },
  { keys: "1–9", title: "On a card: pick an option" },
  { keys: "s", title: "On a card: snooze" },
];

export function Keys({ keys }: { keys: string }): JSX.Element {
  return (
    <span class="keys">
      {keys.split(" ").map((key, index) => (
        <kbd key={index}>{key}</kbd>
      ))}
    </span>
  );
}

export default function KeysHelp({ shortcuts, onClose }: OverlayProps): JSX.Element {
  return (
    <Dialog label="Keyboard shortcuts" onClose={onClose}>
      <div class="dialog-body">
        <h2>Keyboard shortcuts</h2>
        <Scroll label="Shortcuts">
          <ul class="shortcuts">
            {[{ keys: "Ctrl K", title: "Search and commands" }, ...shortcuts, ...cardKeys].map(({ keys, title }) => (
              <li key={keys}>
                {title} <Keys keys={keys} />
              </li>
            ))}
          </ul>
        </Scroll>
      </div>
    </Dialog>
  );
}
