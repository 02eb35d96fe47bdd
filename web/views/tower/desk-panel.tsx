import type { JSX } from "preact";
import type { PanelProps } from "../../shell/view.ts";
import { Desk } from "./desk.tsx";

export default function DeskPanel({ actor: { id, workspace } }: PanelProps): JSX.Element {
  return <Desk id={id} workspace={workspace} />;
}
