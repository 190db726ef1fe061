// Runs `scrim convert`, checks the result with Khronos's validator and loads it with three.js, which needs no
// browser for that.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { validateBytes } from "gltf-validator";
import { PNG } from "pngjs";
import * as THREE from "three";
import { type GLTF, GLTFLoader, type GLTFParser } from "three/examples/jsm/loaders/GLTFLoader.js";

export interface Corner {
  point: THREE.Vector3;
  uv: THREE.Vector2;
}

export interface Triangle {
  corners: Corner[];
  /** The side that is not culled; its length is the area. */
  front: THREE.Vector3;
  material: THREE.MeshStandardMaterial;
}

type Mesh = THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>;

interface Document {
  extensionsUsed?: string[];
  textures: { source: number }[];
  images: { bufferView: number }[];
}

export async function assertValid(file: string): Promise<void> {
  const read = (uri: string) => Promise.resolve(readFileSync(join(dirname(file), decodeURIComponent(uri))));
  const { issues } = await validateBytes(readFileSync(file), { externalResourceFunction: read });
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity === 0),
    [],
  );
}

export function run(input: string, output: string, ...flags: string[]): string {
  const { status, stderr } = spawnSync("build/scrim", ["convert", input, "-o", output, ...flags], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  return stderr;
}

async function decodeTexture(parser: GLTFParser, index: number): Promise<THREE.Texture> {
  const { textures, images } = parser.json as Document;
  const view = images[textures[index]?.source ?? -1]?.bufferView ?? -1;
  const { data, width, height } = PNG.sync.read(
    Buffer.from((await parser.getDependency("bufferView", view)) as ArrayBuffer),
  );
  return new THREE.DataTexture(data, width, height);
}

/** The bytes of the nearest texel, with the texture's transform applied. */
export function texel(texture: THREE.Texture | null, u: number, v: number): number[] {
  assert.ok(texture);
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  const at = new THREE.Vector2(u, v).applyMatrix3(texture.matrix);
  const { data, width, height } = texture.image as { data: Uint8Array; width: number; height: number };
  const cell = (place: number, size: number) => Math.floor((place - Math.floor(place)) * size);
  const start = 4 * (cell(at.y, height) * width + cell(at.x, width));
  return [...data.subarray(start, start + 4)];
}

function placesOf(mesh: Mesh): THREE.Matrix4[] {
  if (!(mesh instanceof THREE.InstancedMesh)) return [mesh.matrixWorld];
  return Array.from({ length: mesh.count }, (_, i) =>
    new THREE.Matrix4().fromArray(mesh.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld),
  );
}

function trianglesOf(mesh: Mesh, place: THREE.Matrix4): Triangle[] {
  const indices = [...(mesh.geometry.index?.array ?? [])];
  const uvs = mesh.geometry.attributes.uv;
  const corners = indices.map((i) => ({
    point: mesh.getVertexPosition(i, new THREE.Vector3()).applyMatrix4(place),
    uv: new THREE.Vector2(uvs?.getX(i), uvs?.getY(i)),
  }));
  // The renderer takes the winding from the node, and never from an instance.
  const half = mesh.matrixWorld.determinant() < 0 ? -0.5 : 0.5;
  return Array.from({ length: indices.length / 3 }, (_, i) => {
    const own = corners.slice(3 * i, 3 * i + 3);
    const [a, b, c] = own.map(({ point }) => point) as [THREE.Vector3, THREE.Vector3, THREE.Vector3];
    const front = b.clone().sub(a).cross(c.clone().sub(a)).multiplyScalar(half);
    return { corners: own, front, material: mesh.material };
  });
}

export class Converted {
  private constructor(
    readonly gltf: GLTF,
    readonly warnings: string,
  ) {}

  static async from(input: string, output: string, ...flags: string[]): Promise<Converted> {
    const warnings = run(input, output, ...flags);
    await assertValid(output);
    const loader = new GLTFLoader().register((parser) => ({
      name: "textures without a browser",
      loadTexture: (index) => decodeTexture(parser, index),
    }));
    const gltf = await loader.parseAsync(new Uint8Array(readFileSync(output)).buffer, "");
    gltf.scene.updateMatrixWorld(true);
    return new Converted(gltf, warnings);
  }

  get extensions(): string[] {
    return (this.gltf.parser.json as Document).extensionsUsed ?? [];
  }

  /** All that has an area, before playback or at a time in seconds. */
  triangles(seconds?: number): Triangle[] {
    const { scene, animations } = this.gltf;
    const mixer = new THREE.AnimationMixer(scene);
    for (const clip of seconds === undefined ? [] : animations) {
      const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1);
      action.clampWhenFinished = true;
      action.play();
    }
    mixer.update(seconds ?? 0);
    scene.updateMatrixWorld(true);
    const found: Triangle[] = [];
    scene.traverse((object) => {
      if (!(object instanceof THREE.Mesh)) return;
      for (const place of placesOf(object as Mesh)) found.push(...trianglesOf(object as Mesh, place));
    });
    mixer.stopAllAction();
    return found.filter(({ front }) => front.length() > 0);
  }
}
