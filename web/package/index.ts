// scrim-usd
export type { Camera, Description, Light, Physics, Variants } from "../description.js";
export { extract } from "./extract.js";
export type * from "./types.js";
