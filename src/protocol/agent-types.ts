export type { Activity, Profile, Pushes, Report } from "../../machines/agent.ts";
export { type Delivery, wakesNow } from "../../machines/message.ts";
