export const briefLength = 8000;

export interface BriefSection {
  title: string;
  /** The most important first. */
  lines: readonly string[];
  /** Characters that it may take. Without one, it gets what the others leave. */
  room?: number;
  /** Its lines are given newest first, and are read oldest first. */
  reversed?: boolean;
}

function render({ title, lines, reversed }: BriefSection, room: number): string {
  const shown: string[] = [];
  let left = room - title.length - "\n(100000 more not shown)\n\n".length;
  for (const line of lines) {
    left -= line.length + 3;
    if (left < 0) break;
    shown.push(`- ${line}`);
  }
  if (shown.length < lines.length) shown.push(`(${lines.length - shown.length} more not shown)`);
  return [title, ...(reversed ? shown.reverse() : shown)].join("\n");
}

/** Sections without lines are left out. One section may have no `room`; the others' must sum to less than `length`. */
export function composeBrief(opening: string, sections: readonly BriefSection[], length = briefLength): string {
  const filled = sections.filter(({ lines }) => lines.length > 0);
  const fixed = filled.map((section) => (section.room ? render(section, section.room) : ""));
  const left = length - [opening, ...fixed].join("\n\n").length;
  return [opening, ...filled.map((section, index) => fixed[index] || render(section, left))].join("\n\n");
}
