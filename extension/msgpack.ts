export { pack } from "msgpackr/pack";
export { unpack } from "msgpackr/unpack";
