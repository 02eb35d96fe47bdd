import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type ManifestCommand, manifest } from "../../src/protocol/manifest.ts";
import { actorsNow } from "../net/net-store.ts";
import { place, positions } from "../net/positions.ts";
import { kindOf } from "../net/status.ts";
import { shownName } from "../net/workspace-names.ts";
import { go } from "../shell/route.ts";
import type { View } from "../shell/view.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { StatusMark } from "../ui/status.tsx";
import { CommandForm } from "./command-form.tsx";
import { Keys, type OverlayProps } from "./keys-help.tsx";

interface Option {
  mark: ComponentChildren;
  title: string;
  detail?: string;
  keys?: string;
  /** A command opens its form; all else runs at once. */
  choose: ManifestCommand | (() => void);
}

const listed = 40;

const runsOnPage = ({ cli, callers, streams }: ManifestCommand): boolean =>
  cli !== null && cli.local !== "always" && cli.local !== "only" && !streams && callers.includes("boss");

function optionsOf(views: View[], shortcuts: OverlayProps["shortcuts"]): Option[] {
  const others = [...actorsNow().values()].filter(({ position, ended }) => !position && !ended);
  const actorOptions = [...positions.get().values(), ...others.map((actor) => place(actor))].map((actor) => ({
    mark: <StatusMark tone={actor.tone} />,
    title: actor.name,
    detail: [kindOf(actor), actor.workspace && shownName(actor.workspace), actor.word].filter(Boolean).join(" · "),
    choose: () => go("actor", actor.id),
  }));
  return [
    ...views.map(({ id, icon, title, key }) => ({
      mark: <Icon name={icon} />,
      title,
      keys: key && `g ${key}`,
      choose: () => go(id),
    })),
    ...shortcuts
      .filter(({ keys, within }) => !within && !keys.startsWith("g ") && keys !== "/")
      .map(({ title, keys, run }) => ({ mark: <Icon name="bolt" />, title, keys, choose: run })),
    ...actorOptions.splice(0, positions.get().size),
    ...manifest.commands.filter(runsOnPage).map((command) => ({
      mark: <Icon name="terminal" />,
      title: `sb ${command.cli?.words}`,
      detail: command.help,
      choose: command,
    })),
    ...actorOptions,
  ];
}

/** Titles that are or start with the query, then titles that hold it, then whatever holds each of its words. */
function search(options: Option[], query: string): Option[] {
  const rankOf = ({ title, detail = "" }: Option): number => {
    const name = title.toLowerCase();
    const bare = name.replace(/^sb /, "");
    const holdsAll = query.split(/\s+/).every((word) => `${name} ${detail.toLowerCase()}`.includes(word));
    return [bare === query || name === query, bare.startsWith(query), name.includes(query), holdsAll].indexOf(true);
  };
  const ranked = options.map((option) => ({ option, rank: rankOf(option) })).filter(({ rank }) => rank >= 0);
  return ranked.sort((a, b) => a.rank - b.rank).map(({ option }) => option);
}

export default function Palette({ views, shortcuts, onClose }: OverlayProps & { views: View[] }): JSX.Element {
  const options = useMemo(() => optionsOf(views, shortcuts), []);
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const [command, setCommand] = useState<ManifestCommand>();
  const found = search(options, query.trim().toLowerCase()).slice(0, listed);
  useEffect(() => document.getElementById(`option-${cursor}`)?.scrollIntoView({ block: "nearest" }), [cursor]);
  const pick = ({ choose }: Option): void => {
    if (typeof choose !== "function") return void setCommand(choose);
    onClose();
    choose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) setCursor((cursor + move + found.length) % (found.length || 1));
    else if (event.key === "Enter" && !event.isComposing && found[cursor]) pick(found[cursor]);
    else return;
    event.preventDefault();
  };
  return (
    <Dialog label="Search and commands" onClose={onClose}>
      {command ? (
        <CommandForm command={command} />
      ) : (
        <>
          <input
            class="palette-input"
            role="combobox"
            aria-label="Search and commands"
            aria-expanded="true"
            aria-controls="options"
            aria-activedescendant={found[cursor] && `option-${cursor}`}
            placeholder="Go to an agent or a view, or run a command"
            value={query}
            onKeyDown={onKeyDown}
            onInput={({ currentTarget }) => {
              setQuery(currentTarget.value);
              setCursor(0);
            }}
          />
          <div id="options" class="options" role="listbox" aria-label="Matches">
            {found.map((option, index) => (
              <button
                key={index}
                id={`option-${index}`}
                type="button"
                role="option"
                aria-selected={index === cursor}
                onPointerMove={() => setCursor(index)}
                onClick={() => pick(option)}
              >
                {option.mark}
                <strong class="clip">{option.title}</strong>
                <span class="grow clip muted">{option.detail}</span>
                {option.keys && <Keys keys={option.keys} />}
              </button>
            ))}
          </div>
          {found.length === 0 && <p class="palette-none">Nothing fits.</p>}
        </>
      )}
    </Dialog>
  );
}
