import type { ComponentType } from "preact";
import type { ActorView } from "../../machines/actor-view.ts";
import type { IconName } from "../ui/icon.tsx";

export type Loader<Props> = () => Promise<{ default: ComponentType<Props> }>;

export interface ViewProps {
  /** What follows the view's id in the address: `#/<id>/<path...>`. */
  path: string[];
}

export interface PanelProps extends ViewProps {
  actor: ActorView;
}

/** A screen of its own. It is loaded when it is first opened. */
export interface View {
  id: string;
  title: string;
  icon: IconName;
  /** Opens it after `g`. */
  key?: string;
  /** Its place in the sidebar: `system` views are icons at the foot. Without a group, only the palette lists it. */
  group?: "attend" | "work" | "system";
  /** Fills the window, without the sidebar. */
  bare?: boolean;
  load: Loader<ViewProps>;
}

/** A tab of an actor's screen: `#/actor/<actor>/<id>/<path...>`. */
export interface Panel {
  id: string;
  title: string;
  fits(actor: ActorView): boolean;
  /** Stands before the built-in tabs. */
  first?: boolean;
  load: Loader<PanelProps>;
}
