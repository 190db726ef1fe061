// Matrices of 16 numbers in rows, boxes, and posing a mesh: the arithmetic that needs no renderer.
/* eslint-disable @typescript-eslint/no-non-null-assertion -- the loops keep each index in range */
import type { MeshData, Pose } from "./patch.js";

export type Numbers = Float32Array | Float64Array;

export const IDENTITY = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

/** Sets the matrix at `at` in `out` to the one at `at` in `a`, followed by `b`. */
export function multiply<T extends Numbers>(a: Numbers, b: Numbers, out: T, at = 0): T {
  for (let row = at; row < at + 16; row += 4) {
    for (let k = 0; k < 4; k++) {
      out[row + k] =
        a[row]! * b[k]! + a[row + 1]! * b[4 + k]! + a[row + 2]! * b[8 + k]! + a[row + 3]! * b[12 + k]!;
    }
  }
  return out;
}

export function mirrors(m: Numbers, at: number): boolean {
  const minor = (i: number, k: number) => m[at + 4 + i]! * m[at + 8 + k]! - m[at + 4 + k]! * m[at + 8 + i]!;
  return m[at]! * minor(1, 2) + m[at + 1]! * minor(2, 0) + m[at + 2]! * minor(0, 1) < 0;
}

export interface Box {
  min: Float64Array;
  max: Float64Array;
}

export function emptyBox(): Box {
  return { min: new Float64Array(3).fill(Infinity), max: new Float64Array(3).fill(-Infinity) };
}

/** Widens `box` to hold `part` under each of the matrices. */
export function enclose(box: Box, part: Box, matrices: Numbers): Box {
  for (let at = 0; at < matrices.length; at += 16) {
    for (let k = 0; k < 3; k++) {
      let low = matrices[at + 12 + k]!;
      let high = low;
      for (let i = 0; i < 3; i++) {
        const a = part.min[i]! * matrices[at + 4 * i + k]!;
        const b = part.max[i]! * matrices[at + 4 * i + k]!;
        low += Math.min(a, b);
        high += Math.max(a, b);
      }
      if (low < box.min[k]!) box.min[k] = low;
      if (high > box.max[k]!) box.max[k] = high;
    }
  }
  return box;
}

export interface Shape extends Box {
  positions: Float32Array;
}

function skinned(positions: Float32Array, mesh: MeshData, matrices: Float32Array): Float32Array {
  const moved = new Float32Array(positions.length);
  for (const { joints, weights } of mesh.skin) {
    weights.forEach((weight, influence) => {
      const [v, at] = [3 * (influence >> 2), 16 * joints[influence]!];
      for (let k = 0; weight && k < 3; k++) {
        let sum = matrices[at + 12 + k]!;
        for (let i = 0; i < 3; i++) sum += positions[v + i]! * matrices[at + 4 * i + k]!;
        moved[v + k]! += weight * sum;
      }
    });
  }
  return moved;
}

/** The vertices as the GPU draws them. */
export function posedShape(mesh: MeshData, pose: Pose | undefined): Shape {
  if (!pose || pose.joints.length + pose.weights.length === 0) return mesh;
  let positions: Float32Array = mesh.positions.slice();
  pose.weights.forEach((weight, target) => {
    if (weight) mesh.morphs[target]?.positions.forEach((delta, i) => (positions[i]! += weight * delta));
  });
  if (pose.joints.length) positions = skinned(positions, mesh, pose.joints);
  const { min, max } = emptyBox();
  positions.forEach((value, i) => {
    min[i % 3] = Math.min(min[i % 3]!, value);
    max[i % 3] = Math.max(max[i % 3]!, value);
  });
  return { positions, min, max };
}
