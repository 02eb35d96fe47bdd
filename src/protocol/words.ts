export { counted, hourAndMinute } from "../../machines/words.ts";
