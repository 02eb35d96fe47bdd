import MapView from "../map/map-view.tsx";
import { views } from "../views/index.ts";
import type { View } from "./view.ts";

export const allViews: View[] = [
  { id: "map", title: "Map", icon: "map", key: "m", group: "attend", load: async () => ({ default: MapView }) },
  ...views,
  {
    id: "sequence",
    title: "Sequence",
    icon: "sequence",
    key: "s",
    group: "work",
    load: () => import("../sequence/sequence-view.tsx"),
  },
  {
    id: "phones",
    title: "Phones",
    icon: "phone",
    key: "p",
    group: "system",
    load: () => import("../phone/devices-view.tsx"),
  },
];

const actorView: View = { id: "actor", title: "Actor", icon: "chart", load: () => import("./actor-view.tsx") };

/** A phone that is paired already, and scans a pairing code, gets the map. */
export const viewOf = (id: string | undefined): View | undefined =>
  [...allViews, actorView].find((view) => view.id === (id === "pair" ? "map" : id));
