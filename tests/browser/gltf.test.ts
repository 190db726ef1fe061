// `scrim convert`, as three.js sees it. Each folder of tests/data/field has an EXPECT.md with these numbers.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";
import * as THREE from "three";

import { assertValid, Converted, run, texel, type Triangle } from "./converted.js";

const FIELD = "tests/data/field";
const folder = mkdtempSync(join(tmpdir(), "scrim-gltf-"));
process.on("exit", () => {
  rmSync(folder, { recursive: true });
});

function sceneOf(name: string): string {
  return ["usda", "usdc", "usdz"].map((end) => `${FIELD}/${name}/scene.${end}`).find(existsSync) ?? name;
}

function field(name: string, ...flags: string[]): Promise<Converted> {
  return Converted.from(sceneOf(name), join(folder, "out.glb"), ...flags);
}

function stage(prims: string, header = "metersPerUnit = 1"): Promise<Converted> {
  writeFileSync(join(folder, "scene.usda"), `#usda 1.0\n(\n${header}\n)\n${prims}\n`);
  return field(join(folder, "scene.usda"));
}

function assertNear(found: number[] | undefined, wanted: number[], tolerance = 1e-4): void {
  const near = wanted.every((number, i) => Math.abs(number - (found?.[i] ?? NaN)) <= tolerance);
  assert.ok(near, `${String(found)} is not ${String(wanted)}`);
}

/** Points are written "x y z, x y z". */
function assertPoints(triangles: Triangle[], points: string, tolerance = 1e-4): void {
  const drawn = triangles.flatMap(({ corners }) => corners.map(({ point }) => point));
  for (const text of points.split(", ")) {
    const wanted = new THREE.Vector3().fromArray(text.split(" ").map(Number));
    assert.ok(
      drawn.some((point) => point.distanceTo(wanted) <= tolerance),
      `nothing is at ${text}: ${drawn.map((point) => point.toArray().join(" ")).join(", ")}`,
    );
  }
}

function materialOf(converted: Converted): THREE.MeshStandardMaterial {
  const material = converted.triangles()[0]?.material;
  assert.ok(material);
  return material;
}

const PLACES: Record<string, [triangles: number, points: string]> = {
  "comments-and-strings": [2, "1 0 -0.25, 4 0 -0.25, 3 1 -0.25, 1 2 -0.25"],
  "crate-whole-number-floats": [18, "0 0 0, 2 3 0, 9 0 0"],
  "guide-purpose-colliders": [4, "0 0 0, 0 0 3"],
  "instanceable-references": [8, "5 0 1, 7 0 1, 5 1 1, 5 0 4, 0 4 1, 0 6 1, -1 4 1, 0 4 4"],
  "left-handed-facevarying-uv": [2, "0 0 0, 3 0 0, 2 1 0, 0 2 0"],
  "mesh-joint-order": [2, "0 0 0, 3 0 0, 2 1 0, 0 2 0"],
  "mirrored-instancer": [2, "4 0 0, -4 0 0"],
  "pivot-invert-ops": [4, "14 -2 0, 14 0 0, 11 -2 0, 14 -2 3"],
  "point-instancer-prototypes": [9, "10 0 0, 12 0 0, 10 1 0, 0 10 0, 0 12 0, 0 10 1, 3 10 0, 4 0 10, 0 0 13"],
  "reset-xform-stack": [1, "0 2 0, 3 2 0, 0 3 0"],
  "several-variant-sets": [4, "1 0 5, 3 0 5, 1 1 5, 1 0 8"],
  "sparse-blend-shapes": [2, "0 0 0, 3 0 0, 2 1 0, 0 2 0"],
  "sublayer-over-payload": [4, "1 0 7, 3 0 7, 1 1 7, 1 0 10"],
  "time-sampled-only-mesh": [2, "0 0 0, 3 0 0, 2 1 0, 0 2 0"],
  "usdz-reference-list": [7, "0 0 -2, 4 0 0, -5 0 1"],
  "z-up-centimetres": [4, "0 0 -0.5, 2 0 -0.5, 0 0 -1.5, 0 3 -0.5"],
};

for (const name of readdirSync(FIELD)) {
  test(`${name} is valid, loads and is in its place`, async () => {
    const converted = await field(name);
    const [count, points] = PLACES[name] ?? [];
    assert.equal(converted.warnings, "");
    assert.ok(converted.triangles().length > 0);
    if (!points) return;
    assert.equal(converted.triangles().length, count);
    assertPoints(converted.triangles(), points);
  });
}

test("concave, left-handed and mirrored faces keep their front", async () => {
  const areas = { "concave-polygon": 13.5, "left-handed-facevarying-uv": 3.5, "facevarying-normals": 4.5 };
  for (const [name, area] of Object.entries(areas))
    assertNear([(await field(name)).triangles().reduce((sum, { front }) => sum + front.z, 0)], [area]);
  for (const flags of [[], ["--no-instancing"]]) {
    const wings = await field("mirrored-instancer", ...flags);
    assert.deepEqual(wings.extensions, flags.length ? [] : ["EXT_mesh_gpu_instancing"]);
    assert.deepEqual(
      wings.triangles().map(({ front }) => front.z > 0),
      [true, true],
    );
  }
});

test("a skin, a morph and a node play", async () => {
  assertPoints((await field("mesh-joint-order")).triangles(1), "0 0 0, 3 0 0, 3 1 4, 1 2 4");
  assertPoints((await field("crate-whole-number-floats")).triangles(1), "5 0 0, 6 0 3, 9 0 3");
  const face = await field("sparse-blend-shapes");
  assertPoints(face.triangles(0.5), "0 0 0, 4 0 0, 2 1 1, 0 2 1");
  assertPoints(face.triangles(1), "0 0 0, 5 0 0, 2 1 2, 0 2 2");
  const cart = await field("time-codes-per-second");
  assert.equal(cart.gltf.animations[0]?.duration, 2);
  assertPoints(cart.triangles(0.5), "2 0 0.5");
  assertPoints(cart.triangles(2), "8 0 2");
});

const PLAYING = "metersPerUnit = 1\ntimeCodesPerSecond = 1\nstartTimeCode = -2\nendTimeCode = 2";
const FACE = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]";
const TRIANGLE = `${FACE}\npoint3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]`;
const SHEAR = "((1, 0, 0, 0), (2, 1, 0, 0), (0, 0, 1, 0), (0, 0, 5, 1))";
const UNMOVED = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))";

function op(type: string, name: string, value: string): string {
  return `${type} xformOp:${name}${value}\nuniform token[] xformOpOrder = ["xformOp:${name}"]`;
}

test("shear is kept, in nodes, in instances and between keys", async () => {
  const mesh = `def Mesh "M" {\n${TRIANGLE}\n${op("matrix4d", "transform", ` = ${SHEAR}`)}\n}`;
  assertPoints((await stage(mesh)).triangles(), "0 0 5, 1 0 5, 2 1 5");
  const instances =
    await stage(`def PointInstancer "I" {\nrel prototypes = </I/M>\nint[] protoIndices = [0, 0]
    point3f[] positions = [(0, 0, 0), (10, 0, 0)]\nfloat3[] scales = [(1, 1, 1), (-1, 1, 1)]\n${mesh}\n}`);
  assertPoints(instances.triangles(), "2 1 5, 9 0 5, 8 1 5");
  assert.ok(instances.triangles().every(({ front }) => front.z > 0));
  const keys = op("matrix4d", "transform", `.timeSamples = {-2: ${UNMOVED}, 2: ${SHEAR}}`);
  const leaning = await stage(`def Mesh "M" {\n${TRIANGLE}\n${keys}\n}`, PLAYING);
  for (const t of [0, 0.1, 0.37, 1])
    assertPoints(leaning.triangles(4 * t), `1 0 ${5 * t}, ${2 * t} 1 ${5 * t}`, 5e-3);
});

test("a whole turn turns, from a start below zero", async () => {
  const keys = op("float", "rotateZ", ".timeSamples = {-2: 0, 2: 360}");
  const wheel = await stage(`def Mesh "M" {\n${TRIANGLE}\n${keys}\n}`, PLAYING);
  assertPoints(wheel.triangles(1), "0 1 0, -1 0 0", 5e-3);
  assertPoints(wheel.triangles(2), "-1 0 0, 0 -1 0", 5e-3);
});

test("visibility is inherited, and points move", async () => {
  const blinking = await stage(
    `def Xform "A" {\ntoken visibility.timeSamples = {-2: "invisible", -1: "inherited"}
      def Mesh "M" {\n${TRIANGLE}\ntoken visibility.timeSamples = {-2: "inherited", 1: "invisible"}\n}\n}`,
    PLAYING,
  );
  assert.deepEqual(
    [undefined, 0.9, 1.1, 2.9, 3.1].map((time) => blinking.triangles(time).length),
    [0, 0, 1, 1, 0],
  );
  const corners = (x: number) => `[(0, 0, 0), (${x}, 0, 0), (0, 1, 0)]`;
  const samples = `-2: ${corners(1)}, 0: ${corners(5)}, 2: ${corners(2)}`;
  const cloth = await stage(
    `def Mesh "M" {\n${FACE}\npoint3f[] points.timeSamples = {${samples}}\n}`,
    PLAYING,
  );
  assertPoints(cloth.triangles(1), "3 0 0");
  assertPoints(cloth.triangles(3), "3.5 0 0");
});

test("eight influences take two sets, and a hidden skin shrinks away", async () => {
  const eight = (item: (i: number) => string) =>
    `[${Array.from({ length: 8 }, (_, i) => item(i)).join(", ")}]`;
  const character = await stage(
    `def SkelRoot "R" {
      def Skeleton "S" {
        uniform token[] joints = ${eight((i) => `"J${i}"`)}
        uniform matrix4d[] bindTransforms = ${eight(() => UNMOVED)}
        uniform matrix4d[] restTransforms = ${eight(() => SHEAR)}
      }
      def Mesh "M" (apiSchemas = ["SkelBindingAPI"]) {
        ${TRIANGLE}
        rel skel:skeleton = </R/S>
        token visibility.timeSamples = {-2: "inherited", 1: "invisible"}
        int[] primvars:skel:jointIndices = ${eight(String)} (elementSize = 8)
        float[] primvars:skel:jointWeights = ${eight((i) => String((i + 1) / 36))} (elementSize = 8)
      }
    }`,
    PLAYING,
  );
  const mesh = character.gltf.scene.getObjectByName("M") as THREE.SkinnedMesh;
  assert.ok(mesh.geometry.hasAttribute("weights_1"));
  assertPoints(character.triangles(1), "0 0 5, 1 0 5, 2 1 5");
  assert.equal(character.triangles(3.5).length, 0);
});

test("the field's materials mean what they did", async () => {
  const leaf = materialOf(await field("alpha-cutout"));
  assert.deepEqual([leaf.alphaTest, leaf.transparent], [0.4, false]);
  assert.deepEqual([texel(leaf.map, 0.75, 0.25)[3], texel(leaf.map, 0.25, 0.75)[3]], [64, 153]);

  const packed = materialOf(await field("packed-texture-channels"));
  assert.deepEqual([packed.metalness, packed.roughness], [1, 1]);
  assert.deepEqual(texel(packed.aoMap, 0, 0).slice(0, 3), [255, 153, 51]);
  assert.deepEqual(texel(packed.roughnessMap, 0, 0).slice(0, 3), [255, 153, 51]);

  const areas = new THREE.Vector3();
  for (const { material, front } of (await field("geomsubset-materials")).triangles())
    areas.addScaledVector(new THREE.Vector3(...material.color.toArray()), front.z);
  assertNear(areas.toArray(), [1.5, 3, 1]);

  for (const { corners, material } of (await field("usdz-nested-layer-textures")).triangles())
    assert.deepEqual(
      texel(material.map, 0, 0).slice(0, 3),
      (corners[0]?.point.x ?? 0) < 4 ? [255, 0, 0] : [0, 0, 255],
    );
});

test("a texture's transform samples where USD does", async () => {
  for (const { corners, material } of (await field("texture-transform-2d")).triangles())
    for (const { uv } of corners) {
      const at = uv.clone().applyMatrix3(material.map?.matrix ?? new THREE.Matrix3());
      assertNear([at.x, 1 - at.y], [0.25 - 3 * (1 - uv.y), 0.5 + 2 * uv.x]);
    }
});

/** A triangle whose surface has these inputs; `textures` gives the inputs of each UsdUVTexture by its name. */
function textured(inputs: string, textures: Record<string, string>): Promise<Converted> {
  const png = new PNG({ width: 2, height: 1 });
  png.data.set([0, 100, 200, 255, 255, 50, 20, 128]);
  writeFileSync(join(folder, "two.png"), PNG.sync.write(png));
  const outputs = ["surface", "result", "rgb", "r", "g"].map((name) => `token outputs:${name}`);
  const shader = (name: string, id: string, body: string) =>
    `def Shader "${name}" {\nuniform token info:id = "${id}"\n${body}\n${outputs.join("\n")}\n}\n`;
  const shaders = Object.entries(textures).map(([name, body]) =>
    shader(name, "UsdUVTexture", `asset inputs:file = @two.png@\ntoken inputs:wrapS = "repeat"\n${body}`),
  );
  return stage(`def Material "L" {\ntoken outputs:surface.connect = </L/S.outputs:surface>
    ${shader("S", "UsdPreviewSurface", inputs)}${shaders.join("")}
    ${shader("Shift", "UsdTransform2d", "float2 inputs:translation = (0.5, 0)")}}
    def Mesh "M" {\n${TRIANGLE}\nrel material:binding = </L>
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")\n}`);
}

test("scales go into factors where they can, and the rest into images", async () => {
  const material = materialOf(
    await textured(
      `color3f inputs:diffuseColor.connect = </L/Half.outputs:rgb>\nfloat inputs:metallic = 0.25
       color3f inputs:emissiveColor.connect = </L/Bright.outputs:rgb>
       float inputs:roughness.connect = </L/Gloss.outputs:r>\nnormal3f inputs:normal.connect = </L/Down.outputs:rgb>`,
      {
        Half: "float4 inputs:scale = (0.5, 0.25, 1, 1)",
        Bright: "float4 inputs:scale = (4, 2, 1, 1)",
        Gloss: "float4 inputs:scale = (-1, 1, 1, 1)\nfloat4 inputs:bias = (1, 0, 0, 0)",
        Down: "float4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)",
      },
    ),
  );
  assertNear([...material.color.toArray(), material.metalness, material.roughness], [0.5, 0.25, 1, 0.25, 1]);
  assertNear([...material.emissive.toArray(), material.emissiveIntensity], [1, 0.5, 0.25, 4]);
  assert.equal(material.transparent, false);
  assert.deepEqual(texel(material.map, 0.75, 0), [255, 50, 20, 128]);
  assert.deepEqual(texel(material.roughnessMap, 0.25, 0).slice(1, 3), [255, 255]);
  assert.deepEqual(texel(material.roughnessMap, 0.75, 0).slice(1, 3), [0, 255]);
  assert.deepEqual(texel(material.normalMap, 0.25, 0).slice(0, 3), [0, 155, 200]);
});

test("raw colour is encoded, and an opacity that lies differently is resampled", async () => {
  const converted = await textured(
    "color3f inputs:diffuseColor.connect = </L/Raw.outputs:rgb>\nfloat inputs:opacity.connect = </L/Moved.outputs:g>",
    {
      Raw: 'token inputs:sourceColorSpace = "raw"',
      Moved: "float2 inputs:st.connect = </L/Shift.outputs:result>",
    },
  );
  assert.match(converted.warnings, /lie differently/);
  assert.equal(materialOf(converted).transparent, true);
  assert.deepEqual(texel(materialOf(converted).map, 0.25, 0), [0, 168, 229, 50]);
});

test("cameras and lights are in metres, and face where they did", async () => {
  const { gltf, warnings } = await stage(
    `def Camera "Eye" {\nfloat focalLength = 10\nfloat horizontalAperture = 40\nfloat verticalAperture = 20
       float2 clippingRange = (10, 500)\n${op("double3", "translate", " = (0, 0, 300)")}\n}
     def Camera "Plan" {\ntoken projection = "orthographic"\nfloat verticalAperture = 4000\n}
     def DistantLight "Sun" {\nbool inputs:normalize = 1\nfloat inputs:intensity = 3\nfloat inputs:exposure = 1\n}
     def SphereLight "Spot" (apiSchemas = ["ShapingAPI"]) {\nfloat inputs:radius = 100
       color3f inputs:color = (2, 1, 0)\nfloat inputs:shaping:cone:angle = 30\nfloat inputs:shaping:cone:softness = 0.5\n}
     def SphereLight "Off" {\ntoken visibility = "invisible"\n}\ndef DomeLight "Sky" {\n}`,
    'upAxis = "Z"',
  );
  const [eye, plan] = gltf.cameras as [THREE.PerspectiveCamera, THREE.OrthographicCamera];
  assertNear([eye.fov, eye.aspect, eye.near, eye.far, plan.top], [90, 2, 0.1, 5, 2]);
  assertNear(eye.matrixWorld.toArray(), [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 3, 0, 1]);
  const lights = gltf.scene
    .getObjectsByProperty("isLight", true)
    .filter((light) => light instanceof THREE.Light);
  assertNear(
    lights.map(({ intensity }) => intensity),
    [6, 2 * Math.PI],
  );
  assert.deepEqual(
    lights.map(({ type }) => type),
    ["DirectionalLight", "SpotLight"],
  );
  assertNear(
    lights
      .filter((light) => light instanceof THREE.SpotLight)
      .flatMap(({ angle, penumbra, color }) => [angle, penumbra, color.g]),
    [Math.PI / 6, 0.5, 0.5],
  );
  assert.match(warnings, /\/Sky: glTF has no light of this kind/);
});

test("the example, an empty stage and a .gltf with an awkward name are valid", async () => {
  assert.equal((await stage("")).triangles().length, 0);
  run("examples/scene/theatre.usda", join(folder, "a b#%é.gltf"));
  await assertValid(join(folder, "a b#%é.gltf"));
});
