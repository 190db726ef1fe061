// scrim-stage.js: live stages, without a renderer. docs/stage.md is the manual.
export { Client, RpcError, type Transport } from "./client.js";
export type * from "./methods.js";
export { type OpenOptions, openStage } from "./open.js";
export { decodePatch } from "./patch.js";
export type * from "./patch.js";
export { connect } from "./socket.js";
export { type Problems, Stage } from "./stage.js";
