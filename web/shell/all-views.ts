import MapView from "../map/map-view.tsx";
import { views } from "../views/index.ts";
import type { View } from "./view.ts";

export const allViews: View[] = [
  { id: "map", title: "Map", icon: "map", key: "m", group: "attend", load: async () => ({ default: MapView }) },
  ...views,
  { id: "actor", title: "Actor", icon: "chart", load: () => import("./actor-view.tsx") },
];
