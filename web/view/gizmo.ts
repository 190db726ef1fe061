// What is drawn over a view: the selection's box, and handles that move, turn and scale it.
// A drag moves only a ghost, and its end is one edit.
import { Matrix, Vector2, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import { svg } from "./dom.js";
import type { Lens } from "./lens.js";
import { nameOf } from "./paths.js";
import { cornersOf } from "./picture.js";
import type { Preview } from "./preview.js";
import { type Motion, opsFor } from "./transform.js";

export type Tool = Motion["tool"];

/** In pixels. */
const REACH = 78;
const AXES = [Vector3.Right(), Vector3.Up(), new Vector3(0, 0, 1)];
const VERBS = { move: "Move", rotate: "Rotate", scale: "Scale" };
/** The handle in the middle, after those of the axes. */
const MIDDLE = 3;

function trace(points: (Vector2 | null)[]): string {
  return points
    .map((p, i) => (p ? `${points[i - 1] ? "L" : "M"}${p.x.toFixed(1)} ${p.y.toFixed(1)}` : ""))
    .join("");
}

function snapped(value: number, step: number): number {
  return step ? Math.round(value / step) * step : value;
}

/** The prim's own axes for scaling, and else the world's. */
function axisOf(tool: Tool, index: number, world: Matrix): Vector3 {
  const axis = AXES[index] ?? Vector3.Zero();
  return tool === "scale" ? Vector3.TransformNormal(axis, world).normalize() : axis;
}

/** The motion that a drag of one handle means. Snapping rounds it. */
function motionOf(
  tool: Tool,
  handle: number,
  world: Matrix,
  lens: Lens,
  from: Vector2,
  to: Vector2,
  snaps: boolean,
): Motion {
  const origin = world.getTranslation();
  const centre = lens.project(origin) ?? from;
  const [axis, pixel, sight] = [
    axisOf(tool, handle, world),
    lens.pixelAt(origin),
    lens.rayThrough(centre).direction,
  ];
  if (tool === "rotate") {
    const bearing = ({ x, y }: Vector2) => Math.atan2(y - centre.y, x - centre.x);
    const angle = (bearing(to) - bearing(from)) * (axis.dot(sight) < 0 ? -1 : 1);
    return { tool, axis, angle: snapped(angle, Math.PI / (snaps ? 12 : 1800)) };
  }
  // The pointer is followed on the plane that holds the axis and most nearly faces the camera.
  const normal = sight.subtract(axis.scale(axis.dot(sight)));
  const onPlane = (point: Vector2) => {
    const ray = lens.rayThrough(point);
    const distance = origin.subtract(ray.origin).dot(normal) / ray.direction.dot(normal);
    return distance > 0 && Number.isFinite(distance) ? ray.origin.add(ray.direction.scale(distance)) : origin;
  };
  const travel = onPlane(to).subtract(onPlane(from));
  if (tool === "scale") {
    const pixels = handle === MIDDLE ? to.x - from.x + from.y - to.y : travel.dot(axis) / pixel;
    const factor = Math.max(snapped(1 + pixels / REACH, snaps ? 0.1 : 0.01), 0.01);
    return {
      tool,
      factors: Vector3.FromArray(AXES.map((_, i) => (i === handle || handle === MIDDLE ? factor : 1))),
    };
  }
  const step = 10 ** Math.floor(Math.log10(pixel) + (snaps ? 2 : 0));
  const offset = handle === MIDDLE ? travel : axis.scale(travel.dot(axis));
  return { tool, offset: Vector3.FromArray(offset.asArray().map((n) => snapped(n, step))) };
}

function ghostOf(motion: Motion, world: Matrix): Matrix {
  if (motion.tool === "move") return Matrix.Translation(...motion.offset.asArray());
  if (motion.tool === "scale")
    return Matrix.Invert(world)
      .multiply(Matrix.Scaling(...motion.factors.asArray()))
      .multiply(world);
  const origin = Matrix.Translation(...world.getTranslation().asArray());
  return Matrix.Invert(origin).multiply(Matrix.RotationAxis(motion.axis, motion.angle)).multiply(origin);
}

function drawHandle(
  tool: Tool,
  index: number,
  world: Matrix,
  lens: Lens,
  centre: Vector2,
): SVGElement | null {
  const origin = world.getTranslation();
  const reach = REACH * lens.pixelAt(origin);
  const at = (direction: Vector3) => lens.project(origin.add(direction.scale(reach)));
  const group = (d: string, tip?: SVGElement) =>
    svg(
      "g",
      { class: `handle ${"xyzm".charAt(index)}`, "data-handle": index },
      svg("path", { class: "grip", d }),
      svg("path", { d }),
      tip,
    );
  if (tool === "rotate") {
    const [u, v] = AXES.filter((_, i) => i !== index) as [Vector3, Vector3];
    const angles = Array.from({ length: 49 }, (_, i) => (i * Math.PI) / 24);
    return index === MIDDLE
      ? null
      : group(trace(angles.map((a) => at(u.scale(Math.cos(a)).add(v.scale(Math.sin(a)))))));
  }
  if (index === MIDDLE)
    return group(trace([centre, centre]), svg("circle", { cx: centre.x, cy: centre.y, r: 6 }));
  const end = at(axisOf(tool, index, world));
  if (!end || Vector2.Distance(end, centre) < REACH / 5) return null; // It points at the camera.
  const degrees = (Math.atan2(end.y - centre.y, end.x - centre.x) * 180) / Math.PI;
  const d = tool === "move" ? "M-6-6L9 0-6 6z" : "M-5-5H5V5H-5z";
  return group(
    trace([centre, end]),
    svg("path", { class: "tip", d, transform: `translate(${end.x} ${end.y}) rotate(${degrees})` }),
  );
}

export class Gizmo {
  readonly element = svg("svg", { class: "gizmo", "aria-hidden": true });
  private lens?: Lens;

  /** `tool` gives null while nothing may be changed. */
  constructor(
    private readonly preview: Preview,
    private readonly tool: () => Tool | null,
  ) {
    this.element.onpointerdown = (event) => {
      const handle = (event.target as Element).closest<SVGElement>(".handle")?.dataset.handle;
      if (handle && event.button === 0) this.beginDrag(event, Number(handle));
    };
  }

  draw(lens: Lens): void {
    this.lens = lens;
    const { selection, picture } = this.preview;
    const ghost = picture.ghost ?? Matrix.Identity();
    const parts: (SVGElement | null)[] = [];
    if (picture.selectionBounds) {
      const corners = cornersOf(picture.selectionBounds).map((corner) =>
        lens.project(Vector3.TransformCoordinates(corner, ghost)),
      );
      const edges = corners.flatMap((corner, i) =>
        [1, 2, 4].map((bit) => (i & bit ? "" : trace([corner, corners[i | bit] ?? null]))),
      );
      parts.push(svg("path", { class: "box", d: edges.join("") }));
    }
    const world = selection ? picture.applier.worldMatrix(selection)?.multiply(ghost) : undefined;
    const centre = world && lens.project(world.getTranslation());
    const tool = this.tool();
    if (tool && world && centre)
      parts.push(...[0, 1, 2, MIDDLE].map((i) => drawHandle(tool, i, world, lens, centre)));
    this.element.replaceChildren(...parts.filter((part) => part !== null));
  }

  private beginDrag(start: PointerEvent, handle: number): void {
    const { lens, element, preview } = this;
    const [tool, path] = [this.tool(), preview.selection];
    const world = path && preview.picture.applier.worldMatrix(path)?.clone();
    if (!lens || !tool || !path || !world) return;
    let motion: Motion | undefined;
    const drag = new AbortController();
    const options = { signal: drag.signal, capture: true };
    const cancel = () => {
      drag.abort();
      preview.picture.drag(null);
    };
    const follow = (event: PointerEvent) => {
      motion = motionOf(tool, handle, world, lens, lens.locate(start), lens.locate(event), event.shiftKey);
      preview.picture.drag(ghostOf(motion, world));
    };
    const finish = () => {
      drag.abort();
      void (motion ? this.commit(path, motion) : Promise.resolve()).finally(cancel);
    };
    const escape = (event: KeyboardEvent) => {
      event.stopPropagation();
      if (event.key === "Escape") cancel();
    };
    element.setPointerCapture(start.pointerId);
    element.addEventListener("pointermove", follow, options);
    element.addEventListener("pointerup", finish, options);
    element.addEventListener("pointercancel", cancel, options);
    addEventListener("keydown", escape, options);
  }

  private async commit(path: string, motion: Motion): Promise<void> {
    const { stage, info, time, range, picture } = this.preview;
    const parent = picture.applier.parentMatrix(path) ?? Matrix.Identity();
    if (!info) return;
    const ops = await opsFor(motion, { stage, info, path, time: time ?? range?.[0], parent });
    await this.preview.apply(`${VERBS[motion.tool]} ${nameOf(path)}`, ...ops);
  }
}
