export type { Activity, Profile, Pushes, Report } from "../../machines/agent.ts";
export type { Delivery } from "../../machines/message.ts";
