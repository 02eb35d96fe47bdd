import type { JSX } from "preact";
import type { PanelProps } from "../shell/view.ts";
import { latestParties, Sequence, useMessages } from "./sequence.tsx";

const lanes = 10;

/** What one actor sent and received. */
export default function MessagesPanel({ actor: { id } }: PanelProps): JSX.Element {
  const own = useMessages().filter(({ from, to }) => from.id === id || to === id);
  return <Sequence messages={own} parties={latestParties(own, lanes)} />;
}
