// Applies patches to a Babylon.js scene. Prims are kept in a plain tree, not as nodes, so that a frame costs
// what is drawn and a patch what it changes.
import type { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import type { Ray } from "@babylonjs/core/Culling/ray.core.js";
import type { Light } from "@babylonjs/core/Lights/light.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";

import { emptyBox, enclose, IDENTITY, multiply } from "../matrices.js";
import type { CameraData, EntityChange, LightData, Patch } from "../patch.js";
import type { Batch } from "./batch.js";
import { Drawings, type Placement } from "./drawings.js";
import { updateCamera, updateLight } from "./fixtures.js";
import { Materials } from "./materials.js";
import { type Hit, pick } from "./picking.js";

export type { Hit };

export interface ApplierOptions {
  /** Whether to make the stage's lights. The default is true. */
  lights?: boolean;
  /** Hears of each new mesh, as for a shadow generator. */
  onMesh?: (mesh: Mesh) => void;
  /** Hears of an image that cannot be decoded. The default is console.warn(). */
  onWarning?: (error: Error) => void;
}

interface Entity {
  path: string;
  parent?: Entity;
  children?: Set<Entity>;
  local: Float64Array | null;
  resets: boolean;
  /** Never written to, as it may be the parent's. */
  world: Float64Array;
  placements: Placement[];
  light?: LightData | null;
  camera?: CameraData | null;
}

export class SceneApplier {
  /** The parent of every mesh. In a left-handed scene it mirrors Z. */
  readonly root: TransformNode;
  /** By prim path. A preview's own light has the path "". */
  readonly lights = new Map<string, Light>();
  readonly cameras = new Map<string, TargetCamera>();
  private readonly materials: Materials;
  private readonly drawings: Drawings;
  private readonly entities = new Map<string, Entity>();
  private readonly resources = new Set<number>();
  /** Those with a drawing that lies in a skeleton's space. */
  private readonly skinned = new Set<Entity>();

  constructor(
    readonly scene: Scene,
    private readonly options: ApplierOptions = {},
  ) {
    this.root = new TransformNode("stage", scene);
    if (!scene.useRightHandedSystem) this.root.scaling.z = -1;
    this.materials = new Materials(scene, options.onWarning ?? console.warn);
    this.drawings = new Drawings(this.root, this.materials);
  }

  apply(patch: Patch): void {
    if (this.root.isDisposed()) return;
    if (patch.snapshot) this.clear();
    for (const path of patch.removed) this.remove(path);
    for (const { id, bytes } of patch.images) this.materials.textures.addImage(id, bytes);
    for (const mesh of patch.meshes) this.drawings.addMesh(mesh);
    for (const material of patch.materials) this.materials.add(material);
    for (const { id } of [patch.images, patch.meshes, patch.materials].flat()) this.resources.add(id);

    const [moved, stale] = [new Set<Entity>(), new Set<Entity>()];
    for (const change of patch.entities) {
      const entity = this.change(change);
      if (change.transform) moved.add(entity);
      if (change.looks || change.light !== undefined || change.camera !== undefined) stale.add(entity);
    }
    this.propagate(moved, stale);
    for (const entity of stale) this.show(entity);
    for (const mesh of this.drawings.flush()) this.options.onMesh?.(mesh);
    for (const id of patch.released) this.release(id);
  }

  /** Each draws many prims, as thin instances. */
  get meshes(): Mesh[] {
    return [...this.drawings.batches.keys()];
  }

  get statistics(): { prims: number; meshes: number; instances: number; triangles: number } {
    const counts = {
      prims: this.entities.size,
      meshes: this.drawings.batches.size,
      instances: 0,
      triangles: 0,
    };
    for (const path of ["/", ""]) if (this.entities.has(path)) counts.prims--;
    for (const mesh of this.drawings.batches.keys()) {
      counts.instances += mesh.thinInstanceCount;
      counts.triangles += (mesh.thinInstanceCount * mesh.getTotalIndices()) / 3;
    }
    return counts;
  }

  /** Resolves once the textures of the patches so far have loaded or failed. */
  async whenReady(): Promise<void> {
    while (this.materials.loading.size) await Promise.all(this.materials.loading);
  }

  /** The nearest prim along a ray in the scene's space, such as scene.createPickingRay() gives. */
  pick(ray: Ray): Hit | null {
    return pick(ray, this.root.computeWorldMatrix(true), this.drawings.batches.values());
  }

  /** For the result of another picker. A point instance gives its instancer. */
  pathOf(mesh: AbstractMesh | null, thinInstanceIndex = 0): string | null {
    return this.drawings.batches.get(mesh as Mesh)?.memberAt(thinInstanceIndex)?.path ?? null;
  }

  /** From the prim's space to the stage's, in metres with Y up. */
  worldMatrix(path: string): Matrix | null {
    const entity = this.entities.get(path);
    return entity ? Matrix.FromArray(entity.world) : null;
  }

  /** Likewise from the space that the prim's own transform leads to. */
  parentMatrix(path: string): Matrix | null {
    const entity = this.entities.get(path);
    return entity ? Matrix.FromArray(spaceAbove(entity)) : null;
  }

  /** The box in the scene's space around all that is drawn at and below a prim; null if nothing is. */
  bounds(path = "/"): { min: Vector3; max: Vector3 } | null {
    const box = emptyBox();
    this.eachDrawn(path, (placement, matrices) => enclose(box, placement.shape, matrices));
    if (box.min[0] === Infinity) return null;
    const { min, max } = enclose(emptyBox(), box, Float64Array.from(this.root.computeWorldMatrix(true).m));
    return { min: Vector3.FromArray(min), max: Vector3.FromArray(max) };
  }

  /** New meshes that draw only that part, as for a highlight. Dispose of them before the next patch. */
  copies(path: string): Mesh[] {
    const copies = new Map<Batch<Placement>, Batch<Placement>>();
    this.eachDrawn(path, (placement, matrices, batch) => {
      const copy = copies.get(batch) ?? this.drawings.createBatch(placement, batch === placement.batches[1]);
      copies.set(batch, copy);
      copy.members.set(placement, matrices);
    });
    return [...copies.values()].map((copy) => {
      copy.flush();
      return copy.mesh;
    });
  }

  dispose(): void {
    this.clear();
    this.root.dispose();
  }

  private eachDrawn(
    path: string,
    visit: (placement: Placement, matrices: Float32Array, batch: Batch<Placement>) => void,
  ): void {
    walk(this.entities.get(path), ({ placements }) => {
      for (const placement of placements) {
        for (const batch of placement.batches) {
          const matrices = batch?.members.get(placement);
          if (batch && matrices) visit(placement, matrices, batch);
        }
      }
    });
  }

  private clear(): void {
    for (const path of this.entities.keys()) this.remove(path);
    this.drawings.flush();
    for (const id of this.resources) this.release(id);
  }

  private release(id: number): void {
    this.resources.delete(id);
    this.drawings.releaseMesh(id);
    this.materials.release(id);
  }

  private add(path: string): Entity {
    const parent =
      path === "/" ? undefined : this.entities.get(path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || "/");
    const entity: Entity = { path, parent, local: null, resets: false, world: IDENTITY, placements: [] };
    if (parent) (parent.children ??= new Set()).add(entity);
    this.entities.set(path, entity);
    return entity;
  }

  private remove(path: string): void {
    const entity = this.entities.get(path);
    if (!entity) return;
    this.show(this.change({ path, drawings: [], looks: [], light: null, camera: null }));
    entity.parent?.children?.delete(entity);
    this.entities.delete(path);
  }

  private change({ path, transform, drawings, looks, poses, light, camera }: EntityChange): Entity {
    const entity = this.entities.get(path) ?? this.add(path);
    if (transform) [entity.local, entity.resets] = [transform.matrix, transform.resets];
    if (light !== undefined) entity.light = light;
    if (camera !== undefined) entity.camera = camera;
    if (looks) {
      const before = entity.placements;
      for (const placement of before) this.drawings.place(placement, null);
      entity.placements = (drawings ?? before.map(({ drawing }) => drawing)).map((drawing, i) =>
        this.drawings.createPlacement(path, drawing, looks[i] ?? []),
      );
      if (!drawings) poses ??= before.map(({ pose }) => pose ?? NO_POSE);
      if (entity.placements.some(({ drawing }) => drawing.skeleton)) this.skinned.add(entity);
      else this.skinned.delete(entity);
    }
    poses?.forEach((pose, i) => {
      if (pose.joints.length || pose.weights.length) entity.placements[i]?.setPose(pose);
    });
    return entity;
  }

  /** Gives each entity at or below one that moved its matrix, once, and adds those that show to `stale`. */
  private propagate(moved: Set<Entity>, stale: Set<Entity>): void {
    const hasMoved = (entity?: Entity): boolean =>
      entity !== undefined && (moved.has(entity) || hasMoved(entity.parent));
    for (const top of moved) {
      if (hasMoved(top.parent)) continue;
      walk(top, (entity) => {
        const above = spaceAbove(entity);
        entity.world = entity.local ? multiply(entity.local, above, new Float64Array(16)) : above;
        if (entity.placements.length || entity.light || entity.camera) stale.add(entity);
      });
    }
    for (const entity of moved.size ? this.skinned : []) {
      if (entity.placements.some(({ drawing }) => hasMoved(this.entities.get(drawing.skeleton))))
        stale.add(entity);
    }
  }

  private show({ path, world, placements, light, camera }: Entity): void {
    for (const placement of placements) {
      const { skeleton } = placement.drawing;
      this.drawings.place(placement, (skeleton ? this.entities.get(skeleton)?.world : undefined) ?? world);
    }
    const inScene = () => Matrix.FromArray(world).multiply(this.root.computeWorldMatrix(true));
    const lit = this.options.lights === false ? null : light;
    keep(this.lights, path, lit && updateLight(path, lit, inScene(), this.scene, this.lights.get(path)));
    keep(
      this.cameras,
      path,
      camera && updateCamera(path, camera, inScene(), this.scene, this.cameras.get(path)),
    );
  }
}

const NO_POSE = { joints: new Float32Array(0), weights: new Float32Array(0) };

function spaceAbove({ parent, resets }: Entity): Float64Array {
  return parent && !resets ? parent.world : IDENTITY;
}

/** Parents first. The stage's nesting limit bounds the recursion. */
function walk(entity: Entity | undefined, visit: (entity: Entity) => void): void {
  if (!entity) return;
  visit(entity);
  for (const child of entity.children ?? []) walk(child, visit);
}

/** Files a node under its path or, with none, disposes of the one that was there. */
function keep<T extends Light | TargetCamera>(
  nodes: Map<string, T>,
  path: string,
  node: T | null | undefined,
): void {
  if (node) nodes.set(path, node);
  else if (nodes.has(path)) {
    nodes.get(path)?.dispose();
    nodes.delete(path);
  }
}
