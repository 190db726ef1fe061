// UsdLux in Babylon.js, whose lights have no area.
import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { Light } from "@babylonjs/core/Lights/light.js";
import { PointLight } from "@babylonjs/core/Lights/pointLight.js";
import { SpotLight } from "@babylonjs/core/Lights/spotLight.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.pure.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { Light as Described } from "../../description.js";

// Each light takes one of the 12 uniform blocks that WebGL 2 promises, and a material needs some of its own.
const MOST_LIGHTS = 8;

const RADIANS = Math.PI / 180;

function create({ type, punctual }: Described, name: string, scene: Scene): Light {
  const axis = new Vector3(0, 0, -1);
  if (type?.startsWith("DomeLight")) return new HemisphericLight(name, Vector3.Up(), scene);
  if (type?.startsWith("DistantLight")) return new DirectionalLight(name, axis, scene);
  if (!punctual?.cone) return new PointLight(name, Vector3.Zero(), scene);
  const [inner, outer] = punctual.cone;
  const spot = new SpotLight(name, Vector3.Zero(), axis, 2 * outer * RADIANS, 1, scene);
  spot.falloffType = Light.FALLOFF_GLTF;
  spot.innerAngle = 2 * inner * RADIANS;
  return spot;
}

export function addLight(
  container: AssetContainer,
  described: Described,
  node: TransformNode | undefined,
): void {
  const { punctual, path, diffuse = 1, specular = 1, visible = true } = described;
  if (!node || !punctual) return;
  const light = create(described, node.name, container.scene);
  container.lights.push(light);
  container.scene.removeLight(light);
  light.id = path;
  light.parent = node;
  const color = Color3.FromArray(punctual.color);
  light.diffuse = color.scale(diffuse);
  light.specular = color.scale(specular);
  light.intensity = punctual.intensity ?? 0;
  light.setEnabled(visible);
  if (light instanceof HemisphericLight) {
    // A dome is equally bright all round, so it has no highlight.
    light.groundColor = light.diffuse;
    light.specular = Color3.Black();
  }
}

/** A material heeds four lights unless it is told of more. */
export function admitLights({ scene, lights, materials }: AssetContainer): void {
  const count = Math.min(scene.lights.length + lights.length, MOST_LIGHTS);
  for (const material of materials) {
    if (material instanceof PBRMaterial && material.maxSimultaneousLights < count)
      material.maxSimultaneousLights = count;
  }
}
