// A stage's dome light: the light that it gives, and its image behind the scene.
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import type { RawCubeTexture } from "@babylonjs/core/Materials/Textures/rawCubeTexture.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import type { Scene } from "@babylonjs/core/scene.js";

import { fromBase64, type Stage } from "../stage/stage.js";
import { createEnvironment } from "./environment.js";
import type { DomeLight } from "./methods.js";
import { directionAt, Panorama } from "./panorama.js";

const COLUMNS = 64;
const ROWS = 32;

type Axes = [x: Vector3, y: Vector3, z: Vector3];

function createSphere(scene: Scene, [x, y, z]: Axes): Mesh {
  const [positions, uvs, indices]: [number[], number[], number[]] = [[], [], []];
  for (let row = 0, at = 0; row <= ROWS; row++) {
    for (let column = 0; column <= COLUMNS; column++, at++) {
      const toward = directionAt(column / COLUMNS, row / ROWS);
      positions.push(...x.scale(toward.x).add(y.scale(toward.y)).add(z.scale(toward.z)).asArray());
      uvs.push(column / COLUMNS, row / ROWS);
      const above = at - COLUMNS - 1;
      if (row && column) indices.push(at, at - 1, above - 1, at, above - 1, above);
    }
  }
  const sphere = new Mesh("dome", scene);
  Object.assign(new VertexData(), { positions, uvs, indices }).applyToMesh(sphere);
  sphere.infiniteDistance = sphere.alwaysSelectAsActiveMesh = true;
  return sphere;
}

function createBackdrop(scene: Scene, { picture, scale }: Panorama, tint: Color3, axes: Axes): Mesh {
  const material = new PBRMaterial("dome", scene);
  material.unlit = material.disableDepthWrite = true;
  material.backFaceCulling = false;
  material.albedoColor = tint.scale(scale);
  const texels = new Uint8Array(picture.data.buffer);
  material.albedoTexture = RawTexture.CreateRGBATexture(texels, picture.width, picture.height, scene, false);
  const backdrop = createSphere(scene, axes);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- a mixin hides its base
  backdrop.material = material;
  return backdrop;
}

export class Dome {
  /** Of the light that is shown, if one is. */
  path?: string;
  environment?: RawCubeTexture;
  /** Why a dome of the stage cannot be shown. */
  fault: string | null = null;
  private backdrop?: Mesh;
  private image?: { tag: number; panorama: Panorama };
  private shown = "";

  constructor(private readonly scene: Scene) {
    scene.onBeforeRenderObservable.add(() => {
      this.backdrop?.scaling.setAll(0.99 * (scene.activeCamera?.maxZ ?? 1));
    });
  }

  /** Shows the first of these lights that is visible, or none. Gives whether anything has changed. */
  async follow(stage: Stage, paths: string[]): Promise<boolean> {
    const before = this.shown;
    this.fault = null;
    for (const path of paths) {
      try {
        const light = await this.read(stage, path);
        if (!light.visible) continue;
        this.show(path, light);
        return this.shown !== before;
      } catch (error) {
        this.fault = `A dome light is not drawn. ${(error as Error).message}`;
      }
    }
    this.hide();
    return this.shown !== before;
  }

  private async read(stage: Stage, path: string): Promise<DomeLight> {
    const query = { path, preview: stage.preview, known: this.image?.tag };
    const light = await stage.client.call("entity.dome", query);
    if (light.image && light.data) {
      const bitmap = await createImageBitmap(new Blob([fromBase64(light.data)]));
      this.image = { tag: light.image, panorama: new Panorama(bitmap, light.scale ?? 1) };
      bitmap.close();
    }
    return light;
  }

  private show(path: string, light: DomeLight): void {
    const key = JSON.stringify([path, light.radiance, light.axes, light.image]);
    if (key === this.shown || this.scene.isDisposed) return;
    this.hide();
    [this.shown, this.path] = [key, path];
    const tint = Color3.FromArray(light.radiance);
    const axes = [0, 3, 6].map((at) => Vector3.FromArray(light.axes, at).normalize()) as Axes;
    const panorama = light.image ? this.image?.panorama : undefined;
    const inImage = (direction: Vector3) => Vector3.FromArray(axes.map((axis) => axis.dot(direction)));
    this.environment = createEnvironment(
      this.scene,
      (direction, blur) => panorama?.radiance(inImage(direction).normalize(), blur).multiply(tint) ?? tint,
    );
    this.backdrop = panorama && createBackdrop(this.scene, panorama, tint, axes);
  }

  private hide(): void {
    this.environment?.dispose();
    this.backdrop?.dispose(false, true);
    [this.shown, this.path, this.environment, this.backdrop] = ["", undefined, undefined, undefined];
  }
}
