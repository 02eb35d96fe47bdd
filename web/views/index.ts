import type { Panel, View } from "../shell/view.ts";

export const views: View[] = [];

export const panels: Panel[] = [];
