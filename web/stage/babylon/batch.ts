// One Babylon mesh, which draws a geometry with one set of materials at many places as thin instances.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Buffer, VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import { Material } from "@babylonjs/core/Materials/material.js";
import { MultiMaterial } from "@babylonjs/core/Materials/multiMaterial.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";

import { type Box, emptyBox, enclose } from "../matrices.js";
import type { MeshData, Pose } from "../patch.js";

const SKIN_KINDS = [
  [VertexBuffer.MatricesIndicesKind, VertexBuffer.MatricesWeightsKind],
  [VertexBuffer.MatricesIndicesExtraKind, VertexBuffer.MatricesWeightsExtraKind],
] as const;

/** Vertices on the GPU. Babylon keeps thin instances in a mesh's geometry, so meshes share these instead. */
export class Vertices {
  private readonly buffers = new Map<string, Buffer>();

  constructor(readonly data: MeshData) {}

  attach(mesh: Mesh): void {
    const { data } = this;
    const count = data.positions.length / 3;
    const add = (kind: string, values: Float32Array | Uint16Array | undefined) => {
      if (!values?.length) return;
      const width = values.length / count;
      const buffer =
        this.buffers.get(kind) ??
        new Buffer(
          mesh.getEngine(),
          values instanceof Float32Array ? values : new Float32Array(values),
          false,
          width,
        );
      this.buffers.set(kind, buffer);
      mesh.setVerticesBuffer(buffer.createVertexBuffer(kind, 0, width), true, count);
    };
    add(VertexBuffer.PositionKind, data.positions);
    add(VertexBuffer.NormalKind, data.normals);
    add(VertexBuffer.TangentKind, data.tangents);
    add(VertexBuffer.UVKind, data.uvs);
    add(VertexBuffer.UV2Kind, data.secondUvs);
    add(VertexBuffer.ColorKind, data.colors);
    SKIN_KINDS.forEach(([joints, weights], set) => {
      add(joints, data.skin[set]?.joints);
      add(weights, data.skin[set]?.weights);
    });
    mesh.setIndices(data.indices, count);
  }

  dispose(): void {
    for (const buffer of this.buffers.values()) buffer.dispose();
  }
}

export interface Look {
  vertices: Vertices;
  materials: Material[];
  vertexAlpha: boolean;
  /** Its matrices turn it inside out. */
  mirrored: boolean;
}

function createMorphs(mesh: Mesh, data: MeshData): MorphTargetManager {
  const manager = new MorphTargetManager(mesh.getScene());
  const moved = (base: Float32Array, delta: Float32Array) => base.map((value, i) => value + (delta[i] ?? 0));
  manager.areUpdatesFrozen = true;
  for (const [index, { positions, normals }] of data.morphs.entries()) {
    const target = new MorphTarget(`target ${index}`, 0, mesh.getScene());
    target.setPositions(moved(data.positions, positions));
    target.setNormals(moved(data.normals, normals));
    manager.addTarget(target);
  }
  manager.areUpdatesFrozen = false;
  return manager;
}

/** A pose has each joint's whole skinning matrix, so the bones need no tree and no bind pose. */
function createSkeleton(mesh: Mesh, jointCount: number): Skeleton {
  const skeleton = new Skeleton(mesh.name, String(mesh.uniqueId), mesh.getScene());
  for (let i = 0; i < jointCount; i++) new Bone(`joint ${i}`, skeleton);
  return skeleton;
}

/** `Member` stands for one drawing of one entity. */
export class Batch<Member extends { shape: Box }> {
  readonly mesh: Mesh;
  /** Each member's matrices, in the world. */
  readonly members = new Map<Member, Float32Array>();
  private readonly data: MeshData;
  private matrices = new Float32Array(0);

  constructor(name: string, root: TransformNode, { vertices, materials, vertexAlpha, mirrored }: Look) {
    const { data } = vertices;
    const scene = root.getScene();
    const mesh = new Mesh(name, scene);
    [this.mesh, this.data] = [mesh, data];
    vertices.attach(mesh);
    mesh.parent = root;
    mesh.hasVertexAlpha = vertexAlpha;
    mesh.thinInstanceEnablePicking = true;
    // A left-handed scene's root mirrors, and Babylon then swaps these.
    const clockwise = (data.leftHanded !== mirrored) === scene.useRightHandedSystem;
    mesh.sideOrientation = clockwise
      ? Material.ClockWiseSideOrientation
      : Material.CounterClockWiseSideOrientation;
    if (materials.length > 1) this.divide(materials);
    else mesh.material = materials[0] ?? null;
  }

  pose({ joints, weights }: Pose): void {
    const { mesh, data } = this;
    // Its bounds do not follow each pose.
    mesh.alwaysSelectAsActiveMesh = true;
    if (joints.length && !mesh.skeleton) {
      mesh.numBoneInfluencers = 4 * data.skin.length;
      mesh.skeleton = this.own(createSkeleton(mesh, joints.length / 16));
    }
    mesh.skeleton?.bones.forEach((bone, i) => {
      bone.updateMatrix(Matrix.FromArray(joints, 16 * i), false, true);
    });
    if (!weights.length) return;
    const manager = (mesh.morphTargetManager ??= this.own(createMorphs(mesh, data)));
    weights.forEach((weight, i) => (manager.getTarget(i).influence = weight));
  }

  /** Sends the members' matrices to the GPU. */
  flush(): void {
    const { mesh } = this;
    let size = 0;
    for (const matrices of this.members.values()) size += matrices.length;
    const resized = size !== this.matrices.length;
    if (resized) this.matrices = new Float32Array(size);
    size = 0;
    const box = emptyBox();
    for (const [{ shape }, matrices] of this.members) {
      enclose(box, shape, matrices);
      this.matrices.set(matrices, size);
      size += matrices.length;
    }
    mesh.doNotSyncBoundingInfo = true;
    if (resized) mesh.thinInstanceSetBuffer("matrix", this.matrices, 16, false);
    else mesh.thinInstanceBufferUpdated("matrix");
    mesh._thinInstanceDataStorage.worldMatrices = null; // What scene.pick() caches.
    mesh.doNotSyncBoundingInfo = false;
    mesh.buildBoundingInfo(
      Vector3.FromArray(box.min),
      Vector3.FromArray(box.max),
      mesh.computeWorldMatrix(true),
    );
  }

  memberAt(thinInstanceIndex: number): Member | undefined {
    let end = 0;
    for (const [member, matrices] of this.members) {
      end += matrices.length / 16;
      if (thinInstanceIndex < end) return member;
    }
    return undefined;
  }

  /** Disposing of the mesh is then enough. */
  private own<T extends { dispose(): void }>(part: T): T {
    this.mesh.onDisposeObservable.addOnce(() => {
      part.dispose();
    });
    return part;
  }

  private divide(materials: Material[]): void {
    const { mesh, data } = this;
    const multi = this.own(new MultiMaterial(mesh.name, mesh.getScene()));
    multi.subMaterials = materials;
    mesh.material = multi;
    mesh.releaseSubMeshes();
    materials.forEach((_, i) => {
      const [start = 0, end = 0] = data.subsetStarts.subarray(i);
      if (end > start)
        new SubMesh(i, 0, data.positions.length / 3, start, end - start, mesh, undefined, false);
    });
  }
}
