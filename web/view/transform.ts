// Turns a drag into ops that suit whatever stack of transform ops a prim has, in the stage's own units.
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { Op, StageInfo } from "../stage/methods.js";
import type { Stage } from "../stage/stage.js";

/** Offsets and the axes of turns are in the world. Factors are along the prim's own axes. */
export type Motion =
  | { tool: "move"; offset: Vector3 }
  | { tool: "rotate"; axis: Vector3; angle: number }
  | { tool: "scale"; factors: Vector3 };

export interface Subject {
  stage: Stage;
  info: Pick<StageInfo, "up_axis" | "meters_per_unit">;
  path: string;
  time: number | undefined;
  /** From its parent's space to the world. */
  parent: Matrix;
}

/** Which op of the stack takes a motion, or where a new one goes, and what becomes of its numbers. */
interface Plan {
  at: number;
  reuse: boolean;
  kind: string;
  type: string;
  change(numbers: number[] | undefined): string;
}

const DEGREES = 180 / Math.PI;

const kindOf = (name = "") => /^xformOp:(\w+)/.exec(name)?.[1];
const tuple = (numbers: readonly number[]) =>
  `(${numbers.map((n) => Number(n.toFixed(12)).toString()).join(", ")})`;
const rounded = (n: number, digits: number) => Number(n.toPrecision(digits));

/** The digits that a pointer cannot mean, such as the 1e-17 across an axis, stay out of the file. */
function tidy(vector: Vector3): Vector3 {
  const least = vector.length() * 1e-6;
  return Vector3.FromArray(vector.asArray().map((n) => (Math.abs(n) < least ? 0 : rounded(n, 6))));
}

function toStageAxes({ x, y, z }: Vector3, { info }: Subject): Vector3 {
  return info.up_axis === "Z" ? new Vector3(x, -z, y) : new Vector3(x, y, z);
}

function toParent(vector: Vector3, subject: Subject): Vector3 {
  return toStageAxes(Vector3.TransformNormal(vector, Matrix.Invert(subject.parent)), subject);
}

function fromEuler([x = 0, y = 0, z = 0]: number[]): Matrix {
  return Matrix.RotationX(x / DEGREES)
    .multiply(Matrix.RotationY(y / DEGREES))
    .multiply(Matrix.RotationZ(z / DEGREES));
}

function toEuler(rotation: Matrix): number[] {
  const [xx, xy, xz, , , yy, yz, , , zy, zz] = rotation.asArray();
  const cosine = Math.hypot(xx, xy);
  const y = Math.atan2(-xz, cosine);
  const angles = cosine < 1e-6 ? [Math.atan2(-zy, yy), y, 0] : [Math.atan2(yz, zz), y, Math.atan2(xy, xx)];
  return angles.map((angle) => Number((angle * DEGREES).toFixed(4)));
}

function planMove(order: string[], offset: Vector3): Plan {
  const at = order[0] === "!resetXformStack!" ? 1 : 0;
  // A pivot is undone later in the stack, so changing it moves nothing.
  const reuse = kindOf(order[at]) === "translate" && !order.includes(`!invert!${order[at] ?? ""}`);
  const change = (old = [0, 0, 0]) => tuple(Vector3.FromArray(old).add(tidy(offset)).asArray());
  return { at, reuse, kind: "translate", type: "double3", change };
}

function planTurn(order: string[], turn: Quaternion): Plan {
  const rotation = turn.toRotationMatrix(new Matrix());
  let at = 0;
  while (order[at] === "!resetXformStack!" || kindOf(order[at]) === "translate") at++;
  const kind = kindOf(order[at]);
  if (kind === "orient") {
    const change = (old = [0, 0, 0, 1]) => {
      const { x, y, z, w } = turn.multiply(Quaternion.FromArray(old)).normalize();
      return tuple([w, x, y, z]);
    };
    return { at, reuse: true, kind, type: "quatd", change };
  }
  if (kind === "transform") {
    const change = (numbers?: number[]) => {
      const old = numbers ? Matrix.FromArray(numbers) : Matrix.Identity();
      const turned = [...old.multiply(rotation).setTranslation(old.getTranslation()).asArray()];
      return `(${[0, 4, 8, 12].map((row) => tuple(turned.slice(row, row + 4))).join(", ")})`;
    };
    return { at, reuse: true, kind, type: "matrix4d", change };
  }
  const change = (old: number[] = []) => tuple(toEuler(fromEuler(old).multiply(rotation)));
  return { at, reuse: kind === "rotateXYZ", kind: "rotateXYZ", type: "float3", change };
}

function planScale(order: string[], factors: number[]): Plan {
  let at = order.length;
  while (order[at - 1]?.startsWith("!invert!")) at--;
  const reuse = kindOf(order[at - 1]) === "scale";
  const change = (old = [1, 1, 1]) => tuple(old.map((n, i) => rounded(n * Math.abs(factors[i] ?? 1), 6)));
  return { at: reuse ? at - 1 : at, reuse, kind: "scale", type: "float3", change };
}

function planFor(motion: Motion, subject: Subject, order: string[]): Plan {
  if (motion.tool === "move")
    return planMove(order, toParent(motion.offset, subject).scale(1 / subject.info.meters_per_unit));
  if (motion.tool === "scale") return planScale(order, toStageAxes(motion.factors, subject).asArray());
  // Under a mirror, a turn goes the other way.
  const angle = motion.angle * Math.sign(subject.parent.determinant());
  return planTurn(order, Quaternion.RotationAxis(toParent(motion.axis, subject).normalize(), angle));
}

/** An animated op gets a key at the subject's time; any other gets a new default. */
export async function opsFor(motion: Motion, subject: Subject): Promise<Op[]> {
  const { stage, path, time } = subject;
  const { properties } = await stage.prim(path);
  const read = async (name: string, when?: number) =>
    properties.includes(name) ? stage.attribute(path, name, when) : undefined;
  const order = ((await read("xformOpOrder"))?.value ?? []) as string[];
  const plan = planFor(motion, subject, order);

  let name = plan.reuse ? (order[plan.at] ?? "") : `xformOp:${plan.kind}`;
  for (let n = 2; !plan.reuse && (order.includes(name) || properties.includes(name)); n++)
    name = `xformOp:${plan.kind}:edit${n}`;
  const old = await read(name, time ?? 0);
  const value = plan.change((old?.value ?? undefined) as number[] | undefined);
  const set = { path, name, type_name: old?.type_name ?? plan.type, value, stage_units: true };
  const ops: Op[] = [
    old?.times.length ? { op: "SetTimeSample", time: time ?? 0, ...set } : { op: "SetAttribute", ...set },
  ];
  if (!plan.reuse) {
    order.splice(plan.at, 0, name);
    ops.push({
      op: "SetAttribute",
      path,
      name: "xformOpOrder",
      type_name: "token[]",
      value: JSON.stringify(order),
    });
  }
  return ops;
}
