// A camera that circles a point, and the pointers and keys that move it.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import type { Camera } from "@babylonjs/core/Cameras/camera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";

import { type Box, cornersOf } from "./picture.js";

const FIELD_OF_VIEW = 0.55;
const MARGIN = 1.04;
/** Pixels that a pointer may stray in a click. */
const SLOP = 5;

/** The target's x, y and z, then the turn, the tilt from straight down, and the distance. */
export type Pose = [number, number, number, number, number, number];

export class Orbit {
  private readonly camera: ArcRotateCamera;

  constructor(scene: Scene) {
    this.camera = new ArcRotateCamera("orbit", Math.PI / 2 - 0.4, 1.25, 1, Vector3.Zero(), scene);
    this.camera.fov = FIELD_OF_VIEW;
  }

  get pose(): Pose {
    const { target, alpha, beta, radius } = this.camera;
    return [target.x, target.y, target.z, alpha, beta, radius];
  }

  set pose([x, y, z, alpha, beta, radius]: Pose) {
    this.camera.target.set(x, y, z);
    Object.assign(this.camera, { alpha, beta, radius });
  }

  /** The camera, with a depth range that holds `bounds` and the floor around it. */
  cameraFor({ min, max }: Box): Camera {
    const { camera } = this;
    camera.maxZ =
      camera.radius +
      Vector3.Distance(camera.target, Vector3.Center(min, max)) +
      4 * Vector3.Distance(min, max);
    camera.minZ = Math.max(camera.radius / 50, camera.maxZ / 1e6);
    return camera;
  }

  /** Keeps its direction, and comes as near as shows all of `box`. */
  frame(box: Box, aspect: number): void {
    const { camera } = this;
    camera.target.copyFrom(Vector3.Center(box.min, box.max));
    const view = camera.getViewMatrix(true);
    const slope = Math.tan(FIELD_OF_VIEW / 2) / MARGIN;
    const distances = cornersOf(box).map((corner) => {
      const { x, y, z } = Vector3.TransformNormal(corner.subtract(camera.target), view);
      return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
    });
    camera.radius = Math.max(...distances) || camera.radius;
  }

  /** Takes the place of another camera, circling a point as far off as the middle of `bounds`. */
  takeOver(other: Camera, { min, max }: Box): void {
    const eye = other.globalPosition;
    const back = other.getDirection(new Vector3(0, 0, 1)).normalize();
    const distance = Vector3.Distance(eye, Vector3.Center(min, max)) || 1;
    const { x, y, z } = eye.subtract(back.scale(distance));
    this.pose = [x, y, z, Math.atan2(back.z, back.x), Math.acos(back.y), distance];
  }

  /** These take movements as shares of the view's height. */
  turn(right: number, down: number): void {
    this.camera.alpha += 4 * right;
    this.camera.beta = Math.min(Math.max(this.camera.beta - 4 * down, 0.01), Math.PI - 0.01);
  }

  pan(right: number, down: number): void {
    const { camera } = this;
    const height = 2 * camera.radius * Math.tan(FIELD_OF_VIEW / 2);
    camera.target.addInPlace(camera.getDirection(new Vector3(-right * height, down * height, 0)));
  }

  zoom(factor: number): void {
    this.camera.radius = Math.min(Math.max(this.camera.radius * factor, 1e-9), 1e15);
  }

  dispose(): void {
    this.camera.dispose();
  }
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOMS: Record<string, number> = { "+": 0.85, "=": 0.85, "-": 1 / 0.85 };

/** `steer` gives the orbit just before each movement. A press that does not move is a `click`. */
export function listenForSteering(
  element: HTMLElement,
  steer: () => Orbit,
  click: (event: PointerEvent) => void,
): void {
  const pointers = new Map<number, PointerEvent>();
  let dragging = false;
  const apart = (a: PointerEvent, b: PointerEvent) =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    dragging = pointers.set(event.pointerId, event).size > 1;
  };
  element.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || !(dragging ||= apart(event, last) > SLOP)) return;
    pointers.set(event.pointerId, event);
    const right = (event.clientX - last.clientX) / element.clientHeight;
    const down = (event.clientY - last.clientY) / element.clientHeight;
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      steer().pan(right / 2, down / 2);
      steer().zoom((apart(last, other) + 1) / (apart(event, other) + 1));
    } else if (event.buttons > 1 || event.shiftKey) steer().pan(right, down);
    else steer().turn(right, down);
  };
  element.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && !dragging && event.button === 0) click(event);
  };
  element.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  element.oncontextmenu = () => false;
  element.onwheel = (event) => {
    event.preventDefault();
    steer().zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : event.ctrlKey ? 0.01 : 0.0015)));
  };
  element.onkeydown = (event) => {
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow ?? zoom)) return;
    event.preventDefault();
    if (arrow) steer()[event.shiftKey ? "pan" : "turn"](0.04 * arrow[0], 0.04 * arrow[1]);
    if (zoom) steer().zoom(zoom);
  };
}
