// The camera and lights that every Babylon.js page draws a job with.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { HDRCubeTexture } from "@babylonjs/core/Materials/Textures/hdrCubeTexture.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";

import { BACKGROUND, type Job, LIGHT, type View } from "./job.js";

/** A right-handed scene gets their mirror image, and so the same picture. */
export function dress(scene: Scene, { view, environment }: Job): void {
  const { alpha, beta, radius, fov, target } = view;
  const side = scene.useRightHandedSystem ? -1 : 1;
  const vector = ([x, y, z]: View["target"]) => new Vector3(x, y, side * z);
  const camera = new ArcRotateCamera("camera", side * alpha, beta, radius, vector(target), scene);
  Object.assign(camera, { fov, minZ: radius / 10, maxZ: radius * 10 });
  scene.clearColor = new Color4(BACKGROUND, BACKGROUND, BACKGROUND, 1);
  new HemisphericLight("sky", Vector3.Up(), scene).intensity = 0.5;
  new DirectionalLight("sun", vector(LIGHT), scene).intensity = 2;
  if (environment) scene.environmentTexture = new HDRCubeTexture(environment, scene, 16);
}
