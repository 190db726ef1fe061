// A photographer's studio, computed and not downloaded, that fits itself around a subject of any size.
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { BackgroundMaterial } from "@babylonjs/core/Materials/Background/backgroundMaterial.js";
import { ImageProcessingConfiguration } from "@babylonjs/core/Materials/imageProcessingConfiguration.js";
import type { RawCubeTexture } from "@babylonjs/core/Materials/Textures/rawCubeTexture.js";
import { Color3, Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { CreateLineSystem } from "@babylonjs/core/Meshes/Builders/linesBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";

import { createEnvironment } from "./environment.js";

const GRID_REACH = 14;
const KEY = new Vector3(-0.5, 0.75, 0.7).normalize();

// Each lamp is a Gaussian on the sphere. Blurring one only widens it, so the rough levels of the
// environment need no filtering.
const LAMPS = [
  { toward: KEY, width: 0.3, color: new Color3(1, 0.94, 0.85).scale(2.5) },
  {
    toward: new Vector3(0.9, 0.15, 0.45).normalize(),
    width: 0.35,
    color: new Color3(0.8, 0.9, 1).scale(1.3),
  },
  { toward: new Vector3(0.3, 0.5, -0.85).normalize(), width: 0.3, color: new Color3(1, 1, 1).scale(3.5) },
  {
    toward: new Vector3(-0.9, 0.05, -0.35).normalize(),
    width: 0.2,
    color: new Color3(1, 0.95, 0.9).scale(3),
  },
];
const FLOOR = new Color3(0.1, 0.09, 0.08);
const CEILING = new Color3(0.26, 0.28, 0.33);

function radiance(direction: Vector3, blur: number): Color3 {
  const sum = Color3.Lerp(FLOOR, CEILING, 0.5 + 0.5 * Math.tanh(direction.y / (0.08 + blur)));
  for (const { toward, width, color } of LAMPS) {
    const variance = width ** 2 + blur ** 2;
    color.scaleAndAddToRef((width ** 2 / variance) * Math.exp((direction.dot(toward) - 1) / variance), sum);
  }
  return sum;
}

/** Lines that fade with distance, `GRID_REACH` cells each way from the origin. */
function createGrid(scene: Scene): Mesh {
  const steps = Array.from({ length: 2 * GRID_REACH + 1 }, (_, i) => i - GRID_REACH);
  const lines = steps.flatMap((a) => [
    steps.map((b) => new Vector3(a, 0, b)),
    steps.map((b) => new Vector3(b, 0, a)),
  ]);
  const shade = (point: Vector3) =>
    new Color4(0.7, 0.75, 0.9, 0.2 * Math.max(0, 1 - point.length() / GRID_REACH));
  return CreateLineSystem(
    "grid",
    { lines, colors: lines.map((line) => line.map(shade)), useVertexAlpha: true },
    scene,
  );
}

/** A floor that is unseen but for the shadows on it. */
function createFloor(scene: Scene): Mesh {
  const floor = CreateGround("floor", { width: 8, height: 8 }, scene);
  const shade = new BackgroundMaterial("floor", scene);
  shade.shadowOnly = true;
  shade.primaryColor = Color3.Black();
  shade.alpha = 0.22;
  shade.disableDepthWrite = true;
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- a mixin hides its base
  floor.material = shade;
  floor.receiveShadows = true;
  return floor;
}

export class Studio {
  private readonly environment: RawCubeTexture;
  private readonly key: DirectionalLight;
  private readonly shadows: ShadowGenerator;
  private readonly floor: Mesh;
  private readonly grid: Mesh;

  constructor(private readonly scene: Scene) {
    scene.environmentTexture = this.environment = createEnvironment(scene, radiance);
    scene.imageProcessingConfiguration.toneMappingEnabled = true;
    scene.imageProcessingConfiguration.toneMappingType =
      ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;
    this.key = new DirectionalLight("key", KEY.negate(), scene);
    this.key.diffuse = new Color3(1, 0.95, 0.87);
    this.key.intensity = 2.4;
    this.shadows = new ShadowGenerator(2048, this.key);
    this.shadows.usePercentageCloserFiltering = true;
    this.shadows.bias = 0.001;
    this.floor = createFloor(scene);
    this.grid = createGrid(scene);
    this.floor.alphaIndex = this.grid.alphaIndex = 0; // Before the scene's own see-through surfaces.
  }

  /** With its lamps off and no `dome` in their place, a little light remains so that nothing is black. */
  switchLamps(on: boolean, dome?: RawCubeTexture): void {
    this.key.setEnabled(on);
    this.floor.setEnabled(on);
    this.scene.environmentTexture = dome ?? this.environment;
    this.scene.environmentIntensity = on || dome ? 1 : 0.15;
  }

  /** Lights `meshes`, which lie within `radius` of `centre` and no lower than `floorY`. */
  fit(meshes: Mesh[], centre: Vector3, radius: number, floorY: number): void {
    this.key.position = centre.add(KEY.scale(2 * radius));
    this.key.shadowFrustumSize = 2.2 * radius;
    this.key.shadowMinZ = 0.9 * radius;
    this.key.shadowMaxZ = 6 * radius;
    this.key.forceProjectionMatrixCompute();
    this.shadows.normalBias = 0.004 * radius;
    const map = this.shadows.getShadowMap();
    // Shadows do not follow the camera, so they are drawn once for each change.
    if (map) Object.assign(map, { renderList: [...meshes], refreshRate: 0 });

    const y = floorY - 0.002 * radius;
    this.floor.position.set(centre.x, y, centre.z);
    this.floor.scaling.setAll(radius);
    const power = 10 ** Math.floor(Math.log10(radius / 4));
    const cell = power * (radius / power > 20 ? 5 : radius / power > 8 ? 2 : 1);
    this.grid.position.set(Math.round(centre.x / cell) * cell, y, Math.round(centre.z / cell) * cell);
    this.grid.scaling.setAll(cell);
  }
}
