import { Refusal } from "../../machines/refusal.ts";

export const thinkingLevels = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export const thinkingSuffix = new RegExp(`:(${thinkingLevels.join("|")})$`);

/**
 * The `provider/id` that a name means among the available models: exactly, by id, or by a part that fits only one.
 * A `:<thinking>` suffix is kept, as pi's `--model` takes it.
 */
export function chooseModel(wanted: string, available: readonly string[]): string {
  if (available.includes(wanted)) return wanted;
  const thinking = wanted.match(thinkingSuffix)?.[0] ?? "";
  const name = wanted.slice(0, wanted.length - thinking.length).toLowerCase();
  const ways = [
    (model: string): boolean => model === name,
    (model: string): boolean => model.slice(model.indexOf("/") + 1) === name,
    (model: string): boolean => model.includes(name),
  ];
  const fits = ways.map((way) => available.filter((model) => way(model.toLowerCase()))).find((list) => list.length > 0);
  if (fits?.length === 1) return `${fits[0]}${thinking}`;
  const cause = fits ? `several models fit ${wanted}` : `the model ${wanted} is not available`;
  const choices = (fits ?? available).slice(0, 20).join(", ");
  throw new Refusal("unknown-model", `${cause}. Leave model out, or use one of: ${choices || "(none has a key)"}.`);
}
