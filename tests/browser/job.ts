// What passes between the tests, in Node, and the pages that draw for them.
import type { USDImportDiagnostics } from "@babylonjs/loaders/USD/usdLoadingOptions.js";

/** An orbit camera in the clients' left-handed space, where USD's +Z is -Z. */
export interface View {
  alpha: number;
  beta: number;
  radius: number;
  fov: number;
  target: [number, number, number];
}

export interface Job {
  /** The URL of the folder that holds `root` and `sidecars`. */
  folder: string;
  root: string;
  sidecars: string[];
  /** The URL of the folder that holds the worker. */
  runtime: string;
  view: View;
  resolveByFileName?: boolean;
  /** The time code to pause the animation at. */
  time?: number;
  /** The URL of a Radiance HDR panorama that lights the scene too. */
  environment?: string;
}

export interface Outcome extends USDImportDiagnostics {
  phases: string[];
  logs: string[];
  /** The sphere around the scene. Only Babylon.js measures it. */
  bounds?: { centre: [number, number, number]; radius: number };
}

declare global {
  /** Loads the job's stage and draws it once. */
  var draw: (job: Job) => Promise<Outcome>;
}

export const BACKGROUND = 0.25;
/** From above the camera's left shoulder. */
export const LIGHT: [number, number, number] = [0.5, -0.6, 0.62];

/** The root layer's bytes, and the options that both clients take. What they report is gathered in `heard`. */
export async function prepare({ folder, root, sidecars, resolveByFileName }: Job) {
  const read = async (name: string) => {
    const response = await fetch(folder + name.split("/").map(encodeURIComponent).join("/"));
    return new Uint8Array(await response.arrayBuffer());
  };
  const files: Record<string, Uint8Array> = {};
  for (const name of sidecars) files[name] = await read(name);
  const heard = { phases: [] as string[], logs: [] as string[] };
  const options = {
    rootFileName: root,
    files,
    resolveByFileName,
    onProgress: ({ phase }: { phase: string }) => heard.phases.push(phase),
    onLog: (level: string, message: string) => heard.logs.push(`${level}: ${message}`),
  };
  return { bytes: await read(root), options, heard };
}
