// The methods that the page uses beyond a stage's: the server's and the simulation's.
import type { Diagnostic } from "../stage/methods.js";

export interface ServerInfo {
  mode: "editor" | "viewer";
  name: string;
  folder: string;
  file: string | null;
  run: string | number;
}

export interface ListedFile {
  path: string;
  size: number;
  kind: "stage" | "image" | "other";
}

export interface SimState {
  state: "stopped" | "paused" | "playing";
  time: number;
  failure: string | null;
  diagnostics: Diagnostic[];
}

export interface SimReport extends SimState {
  events: { time: number; prim: string; name: string; text: string | null }[];
}

export interface DomeLight {
  visible: boolean;
  radiance: number[];
  axes: number[];
  /** A tag, which changes with the image. The other two come only if it was not known. */
  image?: number;
  data?: string;
  scale?: number;
}

export interface Question {
  request: number;
  method: string;
  params: { view?: number; frame?: string; doc?: number };
}

declare module "../stage/methods.js" {
  interface Methods {
    "server.describe": { params: object; result: ServerInfo };
    "file.list": { params: object; result: { files: ListedFile[]; truncated: boolean } };
    "file.upload": {
      params: { path: string; data: string; offset: number; more: boolean; overwrite: boolean };
      result: object;
    };
    "workspace.get": { params: object; result: { version: number; state: string | null } };
    "workspace.set": { params: { version: number; state: string }; result: object };
    "viewport.attach": { params: object; result: object };
    "viewport.answer": { params: { request: number; result?: string; error?: string }; result: object };
    "entity.list": {
      params: { preview?: number; component: string; limit: number };
      result: { entities: { path: string }[] };
    };
    "entity.dome": { params: { path: string; preview?: number; known?: number }; result: DomeLight };
    "sim.play": { params: { doc: number }; result: SimState };
    "sim.step": { params: { doc: number }; result: SimState };
    "sim.pause": { params: object; result: SimState };
    "sim.stop": { params: object; result: SimState };
    "sim.describe": { params: object; result: SimReport };
    "sim.ports": { params: object; result: { ports: string[] } };
    "sim.get": { params: { port: string }; result: { value: number | null; time: number } };
  }

  interface Notifications {
    "files.changed": object;
    "documents.changed": object;
    "viewport.asked": Question;
  }
}
