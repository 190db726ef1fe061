// UsdGeomCamera in Babylon.js.
import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { Camera } from "@babylonjs/core/Cameras/camera.js";
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";

import type { Camera as Described } from "../../description.js";

/** A child of `node` without its scale or mirroring, which a view matrix must not have. Forward is Babylon's. */
function mountUnder(node: TransformNode, world: number[], metersPerUnit: number): TransformNode {
  const scene = node.getScene();
  const inverse = (row: number) =>
    1 / (Math.hypot(...world.slice(4 * row, 4 * row + 3)) || 1) / metersPerUnit;
  const mirror = Matrix.FromArray(world).determinant() < 0 ? -1 : 1;
  const mount = new TransformNode(`${node.name} (mount)`, scene);
  mount.scaling.set(mirror * inverse(0), inverse(1), scene.useRightHandedSystem ? inverse(2) : -inverse(2));
  scene.removeTransformNode(mount);
  mount.parent = node;
  return mount;
}

/** The picture's width is the aperture's, and its height follows the canvas. */
function fitOrthographic(camera: Camera, width: number): void {
  const engine = camera.getEngine();
  const fit = () => {
    const height = width / engine.getAspectRatio(camera);
    [camera.orthoLeft, camera.orthoRight] = [-width / 2, width / 2];
    [camera.orthoBottom, camera.orthoTop] = [-height / 2, height / 2];
  };
  camera.mode = Camera.ORTHOGRAPHIC_CAMERA;
  fit();
  const observer = engine.onResizeObservable.add(fit);
  camera.onDisposeObservable.addOnce(() => {
    observer.remove();
  });
}

export function addCamera(
  container: AssetContainer,
  described: Described,
  node: TransformNode | undefined,
  metersPerUnit: number,
): void {
  if (!node || !described.world) return;
  const { scene } = container;
  const { horizontalAperture, focalLength, clippingRange } = described;
  const camera = new TargetCamera(node.name, Vector3.Zero(), scene, false);
  container.cameras.push(camera);
  scene.removeCamera(camera);
  camera.id = described.path;
  camera.setTarget(Vector3.Forward(scene.useRightHandedSystem));
  const mount = mountUnder(node, described.world, metersPerUnit);
  container.transformNodes.push(mount);
  camera.parent = mount;

  camera.minZ = clippingRange[0] * metersPerUnit;
  camera.maxZ = clippingRange[1] * metersPerUnit;
  camera.fovMode = Camera.FOVMODE_HORIZONTAL_FIXED;
  camera.fov = 2 * Math.atan2(horizontalAperture / 2, focalLength);
  // Apertures are in tenths of a stage unit.
  if (described.projection === "orthographic")
    fitOrthographic(camera, (horizontalAperture / 10) * metersPerUnit);
}
