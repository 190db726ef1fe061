// Brings a scene of any size and place to the unit sphere, and an orbit camera to that.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { BoundingBox } from "@babylonjs/core/Culling/boundingBox.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";

const MARGIN = 1.08;

/** Moves and scales all that is in the scene, so that one camera and one lighting suit an ant or a city. */
export function normalize(scene: Scene): BoundingBox {
  const roots = [...scene.transformNodes, ...scene.meshes].filter((node) => !node.parent);
  const holder = new TransformNode("normalized", scene);
  for (const root of roots) root.parent = holder;

  const { min, max } = holder.getHierarchyBoundingVectors();
  const radius = Vector3.Distance(min, max) / 2;
  if (!(radius > 0 && Number.isFinite(radius)))
    return new BoundingBox(new Vector3(-1, -1, -1), Vector3.One());
  holder.scaling.setAll(1 / radius);
  holder.position = Vector3.Center(min, max).scale(-1 / radius);
  const corner = max.subtract(min).scale(0.5 / radius);
  return new BoundingBox(corner.negate(), corner);
}

/** Looks at `box` from the front, a little above and aside, as near as shows all of it. */
export function frame(camera: ArcRotateCamera, box: BoundingBox): void {
  camera.setTarget(Vector3.Zero(), false, true, true);
  camera.alpha = Math.PI / 2 - 0.36;
  camera.beta = box.extendSize.y < 0.1 ? 0.9 : 1.33;
  camera.radius = 1;
  const view = camera.getViewMatrix(true);
  const slopeY = Math.tan(camera.fov / 2) / MARGIN;
  const slopeX = slopeY * camera.getEngine().getAspectRatio(camera);
  const distances = box.vectors.map((corner) => {
    const { x, y, z } = Vector3.TransformNormal(corner, view);
    return z + Math.max(Math.abs(x) / slopeX, Math.abs(y) / slopeY);
  });
  camera.radius = Math.max(...distances);
}

export function createCamera(scene: Scene): ArcRotateCamera {
  const camera = new ArcRotateCamera("orbit", 0, 1, 1, Vector3.Zero(), scene);
  camera.fov = 0.55;
  camera.lowerRadiusLimit = 1e-4;
  camera.upperRadiusLimit = 50;
  camera.wheelDeltaPercentage = 0.02;
  camera.useNaturalPinchZoom = true;
  camera.attachControl();
  // Depth precision and the speed of panning follow the zoom.
  scene.onBeforeRenderObservable.add(() => {
    camera.minZ = camera.radius / 50;
    camera.maxZ = camera.radius + camera.target.length() + 6;
    camera.panningSensibility = 12000 / camera.radius;
  });
  return camera;
}
