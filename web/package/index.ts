// scrim-usd
export type { Camera, Description, Light, Physics, Variants } from "../description.js";
export { RpcError } from "../stage/client.js";
export type * from "../stage/methods.js";
export type { Patch } from "../stage/patch.js";
export type { Problems, Stage } from "../stage/stage.js";
export { extract } from "./extract.js";
export { openStage } from "./stage.js";
export type * from "./types.js";
