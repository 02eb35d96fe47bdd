import type { ActorView } from "../../machines/actor-view.ts";
import type { Panel, View } from "../shell/view.ts";

export const views: View[] = [
  {
    id: "queue",
    title: "Queue",
    icon: "inbox",
    key: "q",
    group: "attend",
    load: () => import("./queue/queue-view.tsx"),
  },
  {
    id: "towers",
    title: "Towers",
    icon: "tower",
    key: "t",
    group: "attend",
    load: () => import("./tower/towers-view.tsx"),
  },
  {
    id: "zen",
    title: "Zen",
    icon: "moon",
    key: "z",
    group: "attend",
    bare: true,
    load: () => import("./queue/zen.tsx"),
  },
  { id: "board", title: "Board", icon: "board", key: "b", group: "work", load: () => import("./board/board-view.tsx") },
  {
    id: "trains",
    title: "Trains",
    icon: "train",
    key: "r",
    group: "work",
    load: () => import("./train/trains-view.tsx"),
  },
  {
    id: "spend",
    title: "Spend and load",
    icon: "coin",
    key: "c",
    group: "work",
    load: () => import("./spend/spend-view.tsx"),
  },
  {
    id: "sessions",
    title: "Sessions",
    icon: "folder",
    key: "o",
    group: "work",
    load: () => import("./sessions/sessions-view.tsx"),
  },
  { id: "report", title: "Auto mode and report", icon: "bolt", load: () => import("./queue/report-view.tsx") },
  {
    id: "settings",
    title: "Settings",
    icon: "settings",
    key: ",",
    group: "system",
    load: () => import("./teams/settings-view.tsx"),
  },
];

const isDesk = ({ position, box }: ActorView): boolean => !box && (position === "tower" || position === "head");

export const panels: Panel[] = [
  { id: "desk", title: "Conversation", first: true, fits: isDesk, load: () => import("./tower/desk-panel.tsx") },
  {
    id: "runs",
    title: "Runs",
    first: true,
    fits: ({ position, box }) => position === "tower" && !!box,
    load: () => import("../operate/runs-panel.tsx"),
  },
  {
    id: "cars",
    title: "Cars",
    fits: ({ position }) => position === "train",
    load: () => import("./train/train-panel.tsx"),
  },
  {
    id: "diff",
    title: "Diff",
    fits: ({ position, box }) => position === "subagent" || (position === "main" && !!box),
    load: () => import("./diff/diff-panel.tsx"),
  },
];
