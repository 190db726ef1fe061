// Sorts drawings into batches, so that equal ones cost one draw call and an edit rewrites one small buffer.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";

import { mirrors, multiply, posedShape, type Shape } from "../matrices.js";
import type { Drawing, MeshData, Pose } from "../patch.js";
import { Batch, Vertices } from "./batch.js";
import type { Materials } from "./materials.js";

const MOST_IN_A_BATCH = 2048;

/** One drawing of one entity. */
export class Placement {
  /** Where it is drawn as it is, and where mirrored. */
  readonly batches: (Batch<Placement> | undefined)[] = [undefined, undefined];
  pose?: Pose;
  private posed?: Shape;

  constructor(
    readonly path: string,
    readonly drawing: Drawing,
    readonly vertices: Vertices,
    readonly materials: number[],
  ) {}

  /** Worked out only when something asks, as the GPU poses what is drawn. */
  get shape(): Shape {
    return (this.posed ??= posedShape(this.vertices.data, this.pose));
  }

  setPose(pose: Pose): void {
    [this.pose, this.posed] = [pose, undefined];
    for (const batch of this.batches) batch?.pose(pose);
  }

  /** Empty if it needs a batch to itself. */
  batchKey(mirrored: boolean): string {
    const { drawing, vertices } = this;
    if (drawing.instances || vertices.data.skin.length || vertices.data.morphs.length) return "";
    return [drawing.mesh, drawing.doubleSided, mirrored, this.materials].join();
  }
}

/** The matrices that do not mirror, and those that do. */
function worldMatrices({ instances }: Drawing, world: Float64Array): (Float32Array | undefined)[] {
  if (!instances) return mirrors(world, 0) ? [undefined, new Float32Array(world)] : [new Float32Array(world)];
  const all = new Float32Array(instances.length);
  let mirrored = 0;
  for (let at = 0; at < all.length; at += 16)
    if (mirrors(multiply(instances, world, all, at), at)) mirrored += 16;
  if (!mirrored) return [all];
  return [all.length - mirrored, mirrored].map((size, side) => {
    const part = new Float32Array(size);
    for (let at = 0, end = 0; end < size; at += 16) {
      if (Number(mirrors(all, at)) !== side) continue;
      part.set(all.subarray(at, at + 16), end);
      end += 16;
    }
    return part;
  });
}

export class Drawings {
  readonly batches = new Map<Mesh, Batch<Placement>>();
  private readonly vertices = new Map<number, Vertices>();
  /** By key, the batches that have room. */
  private readonly open = new Map<string, Set<Batch<Placement>>>();
  private readonly keys = new Map<Batch<Placement>, string>();
  private readonly changed = new Set<Batch<Placement>>();
  private readonly fresh: Mesh[] = [];

  constructor(
    private readonly root: TransformNode,
    private readonly materials: Materials,
  ) {}

  addMesh(data: MeshData): void {
    this.vertices.set(data.id, new Vertices(data));
  }

  releaseMesh(id: number): void {
    this.vertices.get(id)?.dispose();
    this.vertices.delete(id);
  }

  createPlacement(path: string, drawing: Drawing, materials: number[]): Placement {
    const vertices = this.vertices.get(drawing.mesh);
    if (!vertices) throw new Error(`No patch has sent mesh ${drawing.mesh}`);
    return new Placement(path, drawing, vertices, materials);
  }

  /** Shows it under the matrix, or with null takes it away. */
  place(placement: Placement, world: Float64Array | null): void {
    const sides = world ? worldMatrices(placement.drawing, world) : [];
    placement.batches.forEach((before, side) => {
      const matrices = sides[side];
      const batch = matrices?.length ? (before ?? this.batchFor(placement, side === 1)) : undefined;
      if (batch && matrices) batch.members.set(placement, matrices);
      else before?.members.delete(placement);
      placement.batches[side] = batch;
      const touched = batch ?? before;
      if (touched) this.touch(touched);
    });
  }

  /** Brings the changed batches up to date, and gives the meshes that are new. */
  flush(): Mesh[] {
    for (const batch of this.changed) {
      if (batch.members.size) batch.flush();
      else this.drop(batch);
    }
    this.changed.clear();
    return this.fresh.splice(0).filter((mesh) => !mesh.isDisposed());
  }

  /** A batch that is not kept here. */
  createBatch(placement: Placement, mirrored: boolean): Batch<Placement> {
    const { drawing, vertices, materials, pose } = placement;
    const batch = new Batch<Placement>(`mesh ${drawing.mesh}`, this.root, {
      vertices,
      // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- a mixin hides its base
      materials: materials.map((id) => this.materials.get(id, drawing.doubleSided)),
      vertexAlpha: materials.some((id) => this.materials.usesVertexAlpha(id)),
      mirrored,
    });
    if (pose) batch.pose(pose);
    return batch;
  }

  private batchFor(placement: Placement, mirrored: boolean): Batch<Placement> {
    const key = placement.batchKey(mirrored);
    const [roomy] = this.open.get(key) ?? [];
    if (roomy) return roomy;
    const batch = this.createBatch(placement, mirrored);
    this.batches.set(batch.mesh, batch);
    this.keys.set(batch, key);
    this.fresh.push(batch.mesh);
    return batch;
  }

  private touch(batch: Batch<Placement>): void {
    this.changed.add(batch);
    this.setOpen(batch, batch.members.size < MOST_IN_A_BATCH);
  }

  private setOpen(batch: Batch<Placement>, hasRoom: boolean): void {
    const key = this.keys.get(batch);
    if (!key) return;
    const open = this.open.get(key) ?? new Set();
    if (hasRoom) this.open.set(key, open.add(batch));
    else if (open.delete(batch) && !open.size) this.open.delete(key);
  }

  private drop(batch: Batch<Placement>): void {
    this.setOpen(batch, false);
    this.keys.delete(batch);
    this.batches.delete(batch.mesh);
    batch.mesh.dispose();
  }
}
