// A stage looks the same in Babylon.js after `scrim grid export` and `scrim grid import`.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { launch } from "./chromium.js";
import { assertValid } from "./converted.js";
import { compare, roundTrip, TOLERANCE } from "./grid-trip.js";
import { Host } from "./host.js";

const FOLDER = "build/browser/grid";

/** Smooth, and equal at opposite edges only where `paint` is. Its coordinates run from 0 to 1. */
function image(side: number, paint: (x: number, y: number) => number[]): Buffer {
  const made = new PNG({ width: side, height: side });
  for (let i = 0; i < side * side; i++) {
    const [r = 0, g = r, b = r, a = 1] = paint(
      ((i % side) + 0.5) / side,
      (Math.floor(i / side) + 0.5) / side,
    );
    made.data.set(
      [r, g, b, a].map((value) => Math.round(255 * value)),
      4 * i,
    );
  }
  return PNG.sync.write(made);
}

const wave = (t: number) => 0.5 + 0.5 * Math.cos(2 * Math.PI * t);
const IMAGES = {
  "map.png": image(32, (x, y) => [x, y, x < 0.5 && y < 0.25 ? 1 : 0]),
  "rough.png": image(16, (x) => [0.25 + 0.7 * wave(x)]),
  "metal.png": image(24, (_, y) => [wave(2 * y)]),
  "bumps.png": image(32, (x, y) => [0.3 + 0.4 * wave(2 * x), 0.3 + 0.4 * wave(y + 0.25), 0.95]),
};

const shader = (name: string, id: string, ...lines: string[]) =>
  `def Shader "${name}" {\n uniform token info:id = "${id}"\n ${lines.join("\n")}\n}`;

function texture(name: string, file: string, wrap = "repeat", ...lines: string[]): string {
  const wraps = ["S", "T"].map((axis) => `token inputs:wrap${axis} = "${wrap}"`);
  const space = `token inputs:sourceColorSpace = "${file === "map.png" ? "sRGB" : "raw"}"`;
  const st = "float2 inputs:st.connect = <../Place.outputs:result>";
  const outputs = "float3 outputs:rgb\n float outputs:r";
  return shader(
    name,
    "UsdUVTexture",
    `asset inputs:file = @${file}@`,
    space,
    st,
    outputs,
    ...wraps,
    ...lines,
  );
}

interface Look {
  surface: string[];
  textures: string[];
  place?: string[];
}

const colored = (wrap: string, ...place: string[]): Look => ({
  surface: ["color3f inputs:diffuseColor.connect = <../Color.outputs:rgb>"],
  textures: [texture("Color", "map.png", wrap)],
  place,
});
const TURNED = [
  "float inputs:rotation = 25",
  "float2 inputs:scale = (1.5, -1.25)",
  "float2 inputs:translation = (-0.2, 0.7)",
];

const METAL: Look = {
  surface: [
    "color3f inputs:diffuseColor = (0.9, 0.6, 0.3)",
    "float inputs:roughness.connect = <../Rough.outputs:r>",
    "float inputs:metallic.connect = <../Metal.outputs:r>",
    "normal3f inputs:normal.connect = <../Bumps.outputs:rgb>",
  ],
  textures: [
    texture("Rough", "rough.png"),
    texture("Metal", "metal.png"),
    texture(
      "Bumps",
      "bumps.png",
      "repeat",
      "float4 inputs:scale = (2, 2, 2, 1)",
      "float4 inputs:bias = (-1, -1, -1, 0)",
    ),
  ],
};

const cutout = (threshold: number): Look => ({
  surface: [
    "color3f inputs:emissiveColor.connect = <../Color.outputs:rgb>",
    "float inputs:opacity.connect = <../Rough.outputs:r>",
    `float inputs:opacityThreshold = ${threshold}`,
  ],
  textures: [texture("Color", "map.png"), texture("Rough", "rough.png")],
});

/** A transform that takes the X axis to `row`. */
const across = (
  row: string,
) => `matrix4d xformOp:transform = ((${row}, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
  uniform token[] xformOpOrder = ["xformOp:transform"]`;
const panel = (row = "1, 0, 0") => `def Mesh "Shape" {
  point3f[] points = [(-45, -45, 0), (45, -45, 0), (45, 45, 0), (-45, 45, 0)]
  int[] faceVertexCounts = [4]
  int[] faceVertexIndices = [0, 1, 2, 3]
  texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
  uniform token subdivisionScheme = "none"
  ${across(row)}
}`;
const capsule = (row: string) => `def Capsule "Shape" {
  double radius = 35
  double height = 20
  ${across(row)}
}`;

/** In centimetres with Y up, neither of which is the grid's way. */
const CELLS: [Look, string][] = [
  [colored("repeat", "float2 inputs:translation = (0.5, 0.25)"), panel()],
  [colored("repeat", ...TURNED), panel()],
  [colored("clamp", ...TURNED), panel()],
  [colored("mirror", "float2 inputs:scale = (3, 1)"), panel("-1, 0, 0")],
  [METAL, panel()],
  [METAL, capsule("1.2, 0, 0")],
  [colored("repeat"), panel("0.9, 0.1, 0")],
  [cutout(0.6), panel()],
  [cutout(0), panel()],
];

const RESULT = "float2 outputs:result";
const cell = ([{ surface, textures, place = [] }, shape]: [Look, string], i: number) =>
  `def Xform "Cell${i}" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    double3 xformOp:translate = (${100 * (i % 3)}, ${-100 * Math.floor(i / 3)}, 20)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    rel material:binding = <Look>
    ${shape}
    def Material "Look" {
      token outputs:surface.connect = <Surface.outputs:surface>
      ${shader("Surface", "UsdPreviewSurface", "token outputs:surface", ...surface)}
      ${shader("Reader", "UsdPrimvarReader_float2", 'string inputs:varname = "st"', RESULT)}
      ${shader("Place", "UsdTransform2d", "float2 inputs:in.connect = <../Reader.outputs:result>", RESULT, ...place)}
      ${textures.join("\n")}
    }
  }`;

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(join(FOLDER, "source"), { recursive: true });
for (const [name, bytes] of Object.entries(IMAGES)) writeFileSync(join(FOLDER, "source", name), bytes);
const source = join(FOLDER, "source", "cells.usda");
writeFileSync(source, `#usda 1.0\n(metersPerUnit = 0.01)\n${CELLS.map(cell).join("\n")}\n`);
const back = roundTrip(source, FOLDER);

await test("nothing is reported as lost", () => {
  const report: unknown = JSON.parse(readFileSync(join(FOLDER, "grid", "report.json"), "utf8"));
  assert.deepEqual(report, { version: 1, warnings: [] });
});

await test("texture transforms, wraps, separate maps and opacity survive the trip", async () => {
  const [browser, host] = await Promise.all([launch(), Host.start()]);
  try {
    const { pictures, drawn, share } = await compare(browser, host, source, back, {
      centre: [1, -1, -0.2],
      radius: 2.1,
    });
    pictures.forEach(({ png }, i) => {
      writeFileSync(join(FOLDER, `${i}.png`), png);
    });
    assert.ok(drawn > 50_000, `only ${drawn} pixels are drawn`);
    assert.ok(share <= TOLERANCE.share, `${share} of the pixels differ`);
  } finally {
    host.stop();
    await browser.close();
  }
});

await test("the files for a viewer's upload dialog are valid glTF", async () => {
  const upload = join(FOLDER, "grid", "upload");
  const files = readdirSync(upload).filter((name) => name.endsWith(".gltf"));
  assert.equal(files.length, 8);
  for (const name of files) await assertValid(join(upload, name));
  const moved = files.filter((name) =>
    readFileSync(join(upload, name), "utf8").includes("KHR_texture_transform"),
  );
  assert.equal(moved.length, 4);
});
