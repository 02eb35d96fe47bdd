export { pauseMs } from "../../machines/back-off.ts";
