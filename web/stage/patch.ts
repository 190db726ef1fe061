// Reads the patches that src/patch writes; docs/stage.md gives their layout. Arrays are views of the message.
import type { Vector } from "./methods.js";

export interface MeshData {
  id: number;
  /** Front faces are clockwise. */
  leftHanded: boolean;
  min: Float64Array;
  max: Float64Array;
  indices: Uint32Array;
  /** Each subset's first index, and then the number of indices. */
  subsetStarts: Uint32Array;
  positions: Float32Array;
  normals: Float32Array;
  /** These and those below are empty where the mesh has none. UVs are USD's own, with t up. */
  tangents: Float32Array;
  uvs: Float32Array;
  secondUvs: Float32Array;
  colors: Float32Array;
  /** Up to two sets of four a vertex. */
  skin: { joints: Uint16Array; weights: Float32Array }[];
  /** What to add to each vertex. */
  morphs: { positions: Float32Array; normals: Float32Array }[];
}

export interface ImageFile {
  id: number;
  /** PNG, JPEG, BMP or WebP. */
  bytes: Uint8Array;
}

type Wrap = "repeat" | "mirror" | "clamp" | "black";
type Four = [number, number, number, number];

/** Its value is texel * scale + bias. UVs are scaled, turned counter-clockwise and then moved. */
export interface TextureData {
  image: number;
  channel: 0 | 1 | 2 | 3;
  uv_set: number;
  srgb: boolean;
  wrap_s: Wrap;
  wrap_t: Wrap;
  uv_scale: [number, number];
  uv_radians: number;
  uv_translation: [number, number];
  scale: Four;
  bias: Four;
}

export type Slot = "base" | "opacity" | "normal" | "metallic" | "roughness" | "occlusion" | "emissive";

export interface MaterialData extends Record<Slot, { value: Vector; texture?: TextureData }> {
  id: number;
  cutoff: number;
  vertex_opacity: boolean;
}

export interface LightData {
  kind: "distant" | "sphere" | "rect" | "disk" | "cylinder" | "dome";
  color: Vector;
  intensity: number;
  /** For renderers without area lights: lux if distant, nits for a dome, else candelas before any scale. */
  punctual_intensity: number;
  direction: Vector;
  up: Vector;
  radius: number;
  width: number;
  height: number;
  length: number;
  cone_degrees: number;
  cone_softness: number;
  texture: string | null;
  normalize: boolean;
  casts_shadows: boolean;
}

export interface CameraData {
  direction: Vector;
  up: Vector;
  focal_length: number;
  aperture: [number, number];
  aperture_offset: [number, number];
  clipping_range: [number, number];
  orthographic: boolean;
}

export interface Drawing {
  mesh: number;
  doubleSided: boolean;
  /** The path of the entity in whose space a skinned mesh is drawn, or "". */
  skeleton: string;
  /** Matrices to draw it through, each before the entity's transform. */
  instances: Float32Array | null;
}

export interface Pose {
  joints: Float32Array;
  weights: Float32Array;
}

/** An entity that came or changed. What is left out stays as it was. */
export interface EntityChange {
  path: string;
  /** `matrix` leads to the parent's space or, with `resets`, to the world; null is the identity. */
  transform?: { visible: boolean; resets: boolean; matrix: Float64Array | null };
  drawings?: Drawing[];
  /** For each drawing, the material of each subset. */
  looks?: number[][];
  poses?: Pose[];
  light?: LightData | null;
  camera?: CameraData | null;
}

/** Apply its lists in this order. Lengths are in metres, with Y up. */
export interface Patch {
  /** 0 for the mount. */
  preview: number;
  sequence: number;
  /** First forget everything. */
  snapshot: boolean;
  /** The next patch continues this one. */
  more: boolean;
  generation: number;
  time: number;
  /** Paths, children first. */
  removed: string[];
  images: ImageFile[];
  meshes: MeshData[];
  materials: MaterialData[];
  /** New parents come before their children. */
  entities: EntityChange[];
  /** The ids of meshes, materials and images that nothing uses any more. */
  released: number[];
}

const MAGIC = 0x54504353; // "SCPT"
const VERSION = 1;
const decoder = new TextDecoder();

interface ArrayType<T> {
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

class Reader {
  private readonly view: DataView;
  at = 0;
  /** Of the record at hand. */
  end: number;

  constructor(private readonly buffer: ArrayBuffer) {
    this.view = new DataView(buffer);
    this.end = buffer.byteLength;
  }

  take(size: number): number {
    const start = this.at;
    if (size > this.end - start) throw new Error(`The patch is cut short at byte ${start}`);
    this.at += Math.ceil(size / 4) * 4;
    return start;
  }

  word(): number {
    return this.view.getUint32(this.take(4), true);
  }

  double(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  /** A copy, as doubles may lie at any multiple of 4. */
  doubles(count = this.word() / 8): Float64Array {
    const start = this.take(8 * count);
    const numbers = new Float64Array(count);
    for (let i = 0; i < count; i++) numbers[i] = this.view.getFloat64(start + 8 * i, true);
    return numbers;
  }

  block<T>(type: ArrayType<T>): T {
    const size = this.word();
    return new type(this.buffer, this.take(size), size / type.BYTES_PER_ELEMENT);
  }

  floats(): Float32Array {
    return this.block(Float32Array);
  }

  text(): string {
    return decoder.decode(this.block(Uint8Array));
  }

  list<T>(item: () => T, count = this.word()): T[] {
    const items: T[] = [];
    while (items.length < count) items.push(item());
    return items;
  }
}

function readMesh(r: Reader): MeshData {
  return {
    id: r.double(),
    leftHanded: Boolean(r.word() & 1),
    min: r.doubles(3),
    max: r.doubles(3),
    indices: r.block(Uint32Array),
    subsetStarts: r.block(Uint32Array),
    positions: r.floats(),
    normals: r.floats(),
    tangents: r.floats(),
    uvs: r.floats(),
    secondUvs: r.floats(),
    colors: r.floats(),
    skin: r
      .list(() => ({ joints: r.block(Uint16Array), weights: r.floats() }), 2)
      .filter((set) => set.joints.length),
    morphs: r.list(() => ({ positions: r.floats(), normals: r.floats() })),
  };
}

function readTransform(r: Reader): EntityChange["transform"] {
  const [flags, matrix] = [r.word(), r.doubles()];
  return { visible: Boolean(flags & 1), resets: Boolean(flags & 2), matrix: matrix.length ? matrix : null };
}

function readDrawing(r: Reader): Drawing {
  const [mesh, flags, skeleton, instances] = [r.double(), r.word(), r.text(), r.floats()];
  return { mesh, doubleSided: Boolean(flags & 1), skeleton, instances: flags & 2 ? instances : null };
}

function lastEntity({ entities }: Patch): EntityChange {
  const entity = entities.at(-1);
  if (!entity) throw new Error("The patch has a component before any entity");
  return entity;
}

/** By kind, from 1. Records of later kinds are skipped, as are bytes past the fields that are known. */
const RECORDS: ((r: Reader, patch: Patch) => unknown)[] = [
  (r, patch) => patch.removed.push(r.text()),
  (r, patch) => patch.released.push(r.double()),
  (r, patch) => patch.images.push({ id: r.double(), bytes: r.block(Uint8Array) }),
  (r, patch) => patch.meshes.push(readMesh(r)),
  (r, patch) => patch.materials.push(JSON.parse(r.text()) as MaterialData),
  (r, patch) => patch.entities.push({ path: r.text() }),
  (r, patch) => (lastEntity(patch).transform = readTransform(r)),
  (r, patch) => (lastEntity(patch).drawings = r.list(() => readDrawing(r))),
  (r, patch) => (lastEntity(patch).looks = r.list(() => [...r.doubles()])),
  (r, patch) => (lastEntity(patch).poses = r.list(() => ({ joints: r.floats(), weights: r.floats() }))),
  (r, patch) => (lastEntity(patch).light = JSON.parse(r.text()) as LightData | null),
  (r, patch) => (lastEntity(patch).camera = JSON.parse(r.text()) as CameraData | null),
];

export function decodePatch(message: ArrayBuffer): Patch {
  const r = new Reader(message);
  if (r.word() !== MAGIC) throw new Error("The message is not a patch");
  const word = r.word();
  const [version, flags] = [word & 0xffff, word >>> 16];
  if (version !== VERSION) throw new Error(`The patch has version ${version}, and this reads ${VERSION}`);
  const patch: Patch = {
    snapshot: Boolean(flags & 1),
    more: Boolean(flags & 2),
    preview: r.word(),
    sequence: r.word(),
    generation: r.double(),
    time: r.double(),
    removed: [],
    images: [],
    meshes: [],
    materials: [],
    entities: [],
    released: [],
  };
  while (r.at < message.byteLength) {
    const [kind, size] = [r.word(), r.word()];
    const start = r.take(size);
    const next = r.at;
    [r.at, r.end] = [start, start + size];
    RECORDS[kind - 1]?.(r, patch);
    [r.at, r.end] = [next, message.byteLength];
  }
  return patch;
}
