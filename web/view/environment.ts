// The light from all around a scene, as the cube map that Babylon's materials reflect.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import "@babylonjs/core/Materials/Textures/baseTexture.polynomial.js";
import type { InternalTexture } from "@babylonjs/core/Materials/Textures/internalTexture.js";
import { RawCubeTexture } from "@babylonjs/core/Materials/Textures/rawCubeTexture.js";
import type { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { SphericalHarmonics, SphericalPolynomial } from "@babylonjs/core/Maths/sphericalPolynomial.js";
import { ToHalfFloat } from "@babylonjs/core/Misc/textureTools.js";
import type { Scene } from "@babylonjs/core/scene.js";

/** The light that arrives from a direction of unit length, blurred by `blur` radians. */
export type Radiance = (direction: Vector3, blur: number) => Color3;

const SIZE = 64;

const FACES: ((u: number, v: number) => Vector3)[] = [
  (u, v) => new Vector3(1, -v, -u),
  (u, v) => new Vector3(-1, -v, u),
  (u, v) => new Vector3(u, 1, v),
  (u, v) => new Vector3(u, -1, -v),
  (u, v) => new Vector3(u, -v, 1),
  (u, v) => new Vector3(-u, -v, -1),
];

/** Through the centre of each texel of a face; not of unit length. */
function rays(face: (typeof FACES)[number], size: number): Vector3[] {
  const centre = (i: number) => (2 * i + 1) / size - 1;
  return Array.from({ length: size * size }, (_, i) => face(centre(i % size), centre(Math.floor(i / size))));
}

function specularLevel(radiance: Radiance, size: number): Uint16Array[] {
  const blur = Math.min(1.5 / size - 1.5 / SIZE, 0.9);
  return FACES.map((face) => {
    const texels = rays(face, size).flatMap((ray) => [...radiance(ray.normalize(), blur).asArray(), 1]);
    return Uint16Array.from(texels, ToHalfFloat);
  });
}

function irradiance(radiance: Radiance): SphericalPolynomial {
  const size = 12;
  const harmonics = new SphericalHarmonics();
  for (const ray of FACES.flatMap((face) => rays(face, size))) {
    const solidAngle = (2 / size) ** 2 / ray.length() ** 3;
    harmonics.addLight(ray.normalize(), radiance(ray, 1 / size), solidAngle);
  }
  harmonics.convertIncidentRadianceToIrradiance();
  harmonics.convertIrradianceToLambertianRadiance();
  return SphericalPolynomial.FromHarmonics(harmonics);
}

export function createEnvironment(scene: Scene, radiance: Radiance): RawCubeTexture {
  const format = Constants.TEXTUREFORMAT_RGBA;
  const type = Constants.TEXTURETYPE_HALF_FLOAT;
  const cube = new RawCubeTexture(scene, specularLevel(radiance, SIZE), SIZE, format, type, true);
  const texture = cube.getInternalTexture() as InternalTexture;
  for (let level = 1; SIZE >> level; level++) {
    // The engine takes a level's size from the texture.
    texture.width = texture.height = SIZE >> level;
    scene
      .getEngine()
      .updateRawCubeTexture(
        texture,
        specularLevel(radiance, SIZE >> level),
        format,
        type,
        false,
        null,
        level,
      );
  }
  texture.width = texture.height = SIZE;
  cube.gammaSpace = false;
  cube.invertZ = true; // Undoes the flip that Babylon.js applies in a right-handed scene.
  cube.lodGenerationScale = 0.8;
  cube.sphericalPolynomial = irradiance(radiance);
  return cube;
}
