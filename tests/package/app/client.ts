// What the tests and the benchmark ask of each Babylon client.
import type * as scrim from "scrim-usd";

export interface Model {
  statistics: scrim.Statistics;
  timings: scrim.Timings & { materializeMs: number };
  missingAssets: readonly string[];
  /** As the client itself holds them: what each mesh draws, by the path of its prim. */
  drawn(): { path: string | undefined; instances: number }[];
  /** The name of the node of each prim. */
  names(): Record<string, string | undefined>;
  dispose(): Promise<void>;
}

export interface Client {
  load(bytes: Uint8Array, options?: scrim.ExtractOptions): Promise<Model>;
  /** Waits until all that is loaded can be drawn. */
  prepare(): Promise<void>;
  /** Hands one frame to the GPU. */
  render(): void;
  finish(): Promise<void>;
}

export const VIEW = { alpha: -1.2, beta: 0.9, radius: 7, fov: 0.8 };
export const BACKGROUND = 0.25;
export const SUN: [number, number, number] = [0.5, -0.6, 0.62];

export function namesOf(
  { nodePaths = [] }: scrim.Description,
  nodeAt: (path: string) => { name: string } | undefined,
) {
  return Object.fromEntries(nodePaths.flatMap((path) => (path ? [[path, nodeAt(path)?.name]] : [])));
}

declare global {
  var usd: typeof scrim;
  var client: Client;
  var start: (client: string) => Promise<void>;
  var extractInWorker: (bytes: Uint8Array) => Promise<unknown>;
  /** Draws a frame and waits for it. */
  var show: () => Promise<void>;
  /** Counts the workers, object URLs and GPU objects that have been made and not released. */
  var held: () => Record<string, number>;
}
