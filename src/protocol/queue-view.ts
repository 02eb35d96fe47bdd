export { type AskInput, askResult, requestOfAsk } from "../../machines/queue/ask.ts";
export { type Answer, isBlocking, itemKinds, type Outcome, type QueueItem } from "../../machines/queue/item.ts";
export { idleLine, itemBody } from "../../machines/queue/words.ts";
