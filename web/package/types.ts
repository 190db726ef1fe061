// The package's public types. They name nothing of Babylon's, which is optional.
import type { Description } from "../description.js";

/** The contents of a file. They are copied, never detached or changed. */
export type BinaryInput = ArrayBuffer | ArrayBufferView | Blob;

type Fetched = BinaryInput | Response | null | undefined;

/**
 * Gives the file at `path`, or nothing if there is none. The path starts where `fileName` does and stays below
 * there. It is never a URL, and is not percent-encoded.
 */
export type FetchFile = (path: string, signal: AbortSignal) => Fetched | Promise<Fetched>;

export interface Progress {
  phase: "initializing" | "staging" | "fetching" | "extracting" | "materializing";
  message: string;
}

export interface SourceOptions {
  /** The root layer's path among the files. By default it is a `File`'s name, or `scene.usd`. */
  fileName?: string;
  /** Layers and images, by path. */
  files?: Readonly<Record<string, BinaryInput>> | ReadonlyMap<string, BinaryInput>;
  /** Asked once for each file that the stage wants and `files` lacks. */
  fetch?: FetchFile;
  /** Whether a file that is not where its path says may be found by its name alone. The default is true. */
  resolveByFileName?: boolean;
  /** Stops the work and releases what it made. The promise rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The folder that `scrim-usd copy` filled. Needed only if your bundler leaves the runtime behind. */
  runtimeBaseUrl?: string | URL;
}

export interface ExtractOptions extends SourceOptions {
  /** How many times to refine subdivision surfaces, up to 12. The default, 0, draws their cages. */
  subdivide?: number;
  onProgress?: (progress: Progress) => void;
  /** Hears each warning as `file: path: cause`. */
  onLog?: (level: "warning" | "error", message: string) => void;
}

export interface Timings {
  /** From the call to the buffers, with any download and fetching. */
  totalMs: number;
  stageOpenMs: number;
  stageReadMs: number;
  preparationMs: number;
  packingMs: number;
  heapCopyMs: number;
}

export interface Statistics {
  nodes: number;
  meshes: number;
  analyticPrimitives: number;
  instances: number;
  materials: number;
  vertices: number;
  triangles: number;
  commandBytes: number;
  dataBytes: number;
}

export interface Warning {
  severity: "warning" | "error";
  file: string;
  path: string;
  message: string;
}

export interface Findings {
  /** Cameras, lights, variant sets, physics and prim paths. */
  description: Description;
  timings: Timings;
  statistics: Statistics;
  /** The sorted base names of the layers and images that were not found. */
  missingAssets: string[];
  warnings: Warning[];
}

/** A scene in the two buffers of Babylon's command protocol 5. */
export interface Extraction extends Findings {
  commands: ArrayBuffer;
  data: ArrayBuffer;
}

/** Between prims and a client's own nodes. */
export interface PrimPaths<Node> {
  /** The path of the prim that a node or a mesh belongs to. */
  pathOf: (node: Node) => string | undefined;
  /** The node that carries a prim's transform. A prim with none, such as a Scope, has no node. */
  nodeAt: (path: string) => Node | undefined;
}
