// Lights and cameras. Each takes its entity's matrix to the scene's space.
import { Camera } from "@babylonjs/core/Cameras/camera.js";
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import type { Light } from "@babylonjs/core/Lights/light.js";
import { PointLight } from "@babylonjs/core/Lights/pointLight.js";
import { SpotLight } from "@babylonjs/core/Lights/spotLight.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { type Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { Vector } from "../methods.js";
import type { CameraData, LightData } from "../patch.js";

function turned(direction: Vector, matrix: Matrix): Vector3 {
  return Vector3.TransformNormal(Vector3.FromArray(direction), matrix).normalize();
}

function createLight(path: string, { kind, cone_degrees }: LightData, scene: Scene, before?: Light): Light {
  const isSpot = kind === "rect" || kind === "disk" || cone_degrees <= 90;
  const type =
    kind === "distant"
      ? DirectionalLight
      : kind === "dome"
        ? HemisphericLight
        : isSpot
          ? SpotLight
          : PointLight;
  if (before instanceof type) return before;
  before?.dispose();
  if (type === SpotLight) return new SpotLight(path, Vector3.Zero(), Vector3.Down(), 1, 1, scene);
  return new (type as typeof PointLight)(path, Vector3.Up(), scene);
}

/** Area lights become punctual ones, and a dome an even glow. Reuses `before` if it can. */
export function updateLight(
  path: string,
  data: LightData,
  matrix: Matrix,
  scene: Scene,
  before?: Light,
): Light {
  const light = createLight(path, data, scene, before);
  const area = data.normalize || !(data.radius || data.width) ? 1 : Math.abs(matrix.determinant()) ** (2 / 3);
  light.diffuse = light.specular = Color3.FromArray(data.color);
  light.intensity = data.punctual_intensity * area;
  light.shadowEnabled = data.casts_shadows;
  if (light instanceof HemisphericLight) light.groundColor = light.diffuse;
  if (light instanceof PointLight || light instanceof SpotLight) light.position = matrix.getTranslation();
  if (light instanceof DirectionalLight || light instanceof SpotLight)
    light.direction = turned(data.direction, matrix);
  if (light instanceof SpotLight) {
    light.angle = (2 * Math.min(data.cone_degrees, 89) * Math.PI) / 180;
    light.innerAngle =
      data.cone_degrees < 90 ? light.angle * (1 - Math.min(Math.max(data.cone_softness, 0.001), 1)) : 0;
    light.falloffType = SpotLight.FALLOFF_GLTF;
  }
  return light;
}

/** The vertical aperture is kept, and the width follows the canvas. */
export function updateCamera(
  path: string,
  data: CameraData,
  matrix: Matrix,
  scene: Scene,
  before?: TargetCamera,
): TargetCamera {
  const camera = before ?? new TargetCamera(path, Vector3.Zero(), scene, false);
  const z = turned(data.direction, matrix).scaleInPlace(scene.useRightHandedSystem ? -1 : 1);
  const x = turned(data.up, matrix).cross(z).normalize();
  camera.position = matrix.getTranslation();
  camera.upVector = z.cross(x);
  camera.rotationQuaternion = Quaternion.RotationQuaternionFromAxis(x, camera.upVector, z);
  [camera.minZ, camera.maxZ] = data.clipping_range;
  const half = data.aperture[1] / 2;
  const aspect = scene.getEngine().getScreenAspectRatio();
  camera.mode = data.orthographic ? Camera.ORTHOGRAPHIC_CAMERA : Camera.PERSPECTIVE_CAMERA;
  camera.fov = 2 * Math.atan2(half, data.focal_length);
  [camera.orthoBottom, camera.orthoTop, camera.orthoLeft, camera.orthoRight] = [
    -half,
    half,
    -half * aspect,
    half * aspect,
  ];
  return camera;
}
