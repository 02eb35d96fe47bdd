import type { CarState, CheckView } from "../../../machines/train/views.ts";
import type { Tone } from "../../ui/status.tsx";

export const trainCharts = ["train", "car"];

export const carTones: Readonly<Record<CarState, Tone>> = {
  waiting: "rest",
  riding: "busy",
  landed: "good",
  dropped: "bad",
  withdrawn: "ended",
};

export const checkTones: Readonly<Record<CheckView["outcome"], Tone>> = {
  running: "busy",
  passed: "good",
  failed: "bad",
  timedOut: "bad",
  setUpFailed: "bad",
  couldNotStart: "paused",
  cutShort: "paused",
  cancelled: "ended",
};
