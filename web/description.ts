// What the worker's result holds beside the two buffers. docs/description.md says what each part means.

type Vector = [number, number, number];

interface Prim {
  path: string;
}

/** A prim with the attributes of its schemas. */
interface Attributes extends Prim {
  [name: string]: unknown;
}

/** `node` is an id in the command buffer. A prim without a transform has only a path and a type. */
interface Placed extends Attributes {
  type: string | null;
  node?: number;
  visible?: boolean;
  world?: number[];
}

export interface Camera extends Placed {
  projection: string;
  focalLength: number;
  horizontalAperture: number;
  verticalAperture: number;
  clippingRange: [number, number];
}

export interface Light extends Placed {
  color: Vector;
  intensity: number;
  exposure: number;
  diffuse?: number;
  specular?: number;
  /** The light for a renderer without area lights. `cone` has a spot's inner and outer angles from its axis. */
  punctual?: { color: Vector; intensity: number | null; cone?: [number, number] };
  /** Where the image file lies in the data buffer. */
  textureData?: { offset: number; length: number };
}

export interface Variants extends Prim {
  sets: { name: string; selection: string | null; choices: string[] }[];
}

export interface Physics {
  scenes: Attributes[];
  bodies: Placed[];
  masses: Attributes[];
  colliders: (Placed & { body: string | null; material: string | null })[];
  materials: Attributes[];
  joints: (Attributes & { type: string; bodies: [string | null, string | null] })[];
  collisionGroups: (Attributes & { colliders: string[]; filteredGroups: string[] })[];
  filteredPairs: (Prim & { filteredPairs: string[] })[];
  articulations: Prim[];
}

export interface Description {
  version: 1;
  upAxis: "Y" | "Z";
  metersPerUnit: number;
  kilogramsPerUnit: number;
  cameras: Camera[];
  lights: Light[];
  variants: Variants[];
  physics: Physics;
  /** By node id; null for a node that is no prim. */
  nodePaths?: (string | null)[];
}
