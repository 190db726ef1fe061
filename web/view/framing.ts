// Brings a scene of any size and place to the unit sphere, and an orbit camera to that.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";

const MARGIN = 1.14;

/**
 * Moves and scales all that is in the scene, so that one camera and one lighting suit an ant or a city.
 * Returns the height of its lowest point.
 */
export function normalize(scene: Scene): number {
  const roots = [...scene.transformNodes, ...scene.meshes].filter((node) => !node.parent);
  const holder = new TransformNode("normalized", scene);
  for (const root of roots) root.parent = holder;

  for (const mesh of scene.meshes) {
    if (!mesh.skeleton && !mesh.morphTargetManager) continue;
    // Its bounds are those of the bind pose, and will not follow playback.
    mesh.skeleton?.prepare(true);
    mesh.refreshBoundingInfo({ applySkeleton: true, applyMorph: true });
    mesh.alwaysSelectAsActiveMesh = true;
  }
  const { min, max } = holder.getHierarchyBoundingVectors();
  const radius = Vector3.Distance(min, max) / 2;
  if (scene.meshes.length === 0 || !(radius > 0 && Number.isFinite(radius))) return -1;
  holder.scaling.setAll(1 / radius);
  holder.position = Vector3.Center(min, max).scale(-1 / radius);
  return holder.getHierarchyBoundingVectors().min.y;
}

/** Looks from the front, a little above and aside, and from as near as shows all of `meshes`. */
export function frame(camera: ArcRotateCamera, meshes: AbstractMesh[], floorY: number): void {
  camera.setTarget(Vector3.Zero(), false, true, true);
  camera.alpha = Math.PI / 2 - 0.3;
  camera.beta = floorY > -0.1 ? 0.9 : 1.35; // A flat scene needs a higher view.
  camera.radius = 1;
  const view = camera.getViewMatrix(true);
  const slopeY = Math.tan(camera.fov / 2) / MARGIN;
  const slopeX = slopeY * camera.getEngine().getAspectRatio(camera);
  // How far back the camera must be for the sides, the top and the bottom of the picture to clear the scene.
  let [sides, top, bottom] = [0, 0, 0];
  for (const mesh of meshes) {
    for (const corner of mesh.getBoundingInfo().boundingBox.vectorsWorld) {
      const { x, y, z } = Vector3.TransformNormal(corner, view);
      sides = Math.max(sides, z + Math.abs(x) / slopeX);
      top = Math.max(top, z + y / slopeY);
      bottom = Math.max(bottom, z - y / slopeY);
    }
  }
  camera.target.y = ((top - bottom) / 2) * (slopeY / Math.sin(camera.beta));
  camera.radius = Math.max(1, sides, (top + bottom) / 2);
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
