// Finds what a ray hits. Unlike scene.pick(), it sees poses, and skips each instance whose box it misses.
import { Ray } from "@babylonjs/core/Culling/ray.core.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { Batch } from "./batch.js";
import type { Placement } from "./drawings.js";

export interface Hit {
  path: string;
  /** In the scene's space. */
  point: Vector3;
  distance: number;
}

/** Distances stay the same in the new space, as the direction is not made a unit again. */
function moveRay(ray: Ray, matrix: Matrix, into: Ray): Ray {
  Vector3.TransformCoordinatesToRef(ray.origin, matrix, into.origin);
  Vector3.TransformNormalToRef(ray.direction, matrix, into.direction);
  return into;
}

function nearestTriangle(ray: Ray, positions: Float32Array, indices: Uint32Array): number {
  const corners = [new Vector3(), new Vector3(), new Vector3()] as const;
  let nearest = Infinity;
  for (let at = 0; at < indices.length; at += 3) {
    corners.forEach((corner, k) => corner.fromArray(positions, 3 * (indices[at + k] ?? 0)));
    const distance = ray.intersectsTriangle(...corners)?.distance ?? -1;
    if (distance >= 0) nearest = Math.min(nearest, distance);
  }
  return nearest;
}

export function pick(ray: Ray, root: Matrix, batches: Iterable<Batch<Placement>>): Hit | null {
  const inWorld = moveRay(ray, Matrix.Invert(root), Ray.Zero());
  const [local, inverse, min, max] = [Ray.Zero(), new Matrix(), new Vector3(), new Vector3()];
  let best = { path: "", distance: ray.length };
  for (const { mesh, members } of batches) {
    const { minimum, maximum } = mesh.getBoundingInfo();
    if (!mesh.alwaysSelectAsActiveMesh && !inWorld.intersectsBoxMinMax(minimum, maximum)) continue;
    for (const [{ path, shape, vertices }, matrices] of members) {
      Vector3.FromArrayToRef(shape.min, 0, min);
      Vector3.FromArrayToRef(shape.max, 0, max);
      for (let at = 0; at < matrices.length; at += 16) {
        if (!Matrix.FromArrayToRef(matrices, at, inverse).determinant()) continue;
        if (!moveRay(inWorld, inverse.invert(), local).intersectsBoxMinMax(min, max)) continue;
        const distance = nearestTriangle(local, shape.positions, vertices.data.indices);
        if (distance < best.distance) best = { path, distance };
      }
    }
  }
  return best.path ? { ...best, point: ray.origin.add(ray.direction.scale(best.distance)) } : null;
}
