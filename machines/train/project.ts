export const projectFileName = ".straw-boss.json";

/** A repository's own settings. docs/trains.md describes each. */
export interface Project {
  base?: string;
  check?: string;
  setup?: string;
  caches: string[];
  lockFiles: string[];
  copy: string[];
  heavy: string[];
  slots: number;
  timeoutMinutes: number;
  retries: number;
  maxCars: number;
  departAfterSeconds: number;
  squash: boolean;
  remote?: string | false;
  pullRequest: boolean;
  review: boolean | string;
  deploy?: { run: string; verify?: string; rollback?: string; approve: boolean };
}

/** Settings that are complete enough to run trains by. */
export interface Rules extends Project {
  base: string;
  check: string;
}
