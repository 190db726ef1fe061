// Each texture channel, and each kind of material and image that scrim translates, as the stock clients draw it.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { PNG } from "pngjs";

import { launch } from "./chromium.js";
import { CLIENTS, Host } from "./host.js";
import type { View } from "./job.js";

// From far down +Z, so that the picture is a grid of four panels by four.
const SIZE = 320;
const FRONT: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 100, fov: 0.08, target: [0, 0, 0] };

type Texel = [red: number, green: number, blue: number, alpha: number];

/** One texel fills the left half and another the right. */
function halves(left: Texel, right: Texel): Buffer {
  const image = new PNG({ width: 16, height: 2 });
  for (let i = 0; i < 32; i++) image.data.set(i % 16 < 8 ? left : right, 4 * i);
  return PNG.sync.write(image);
}

const RED: Texel = [255, 0, 0, 255];
const GREEN: Texel = [0, 255, 0, 255];
const BLUE: Texel = [0, 0, 255, 255];
const TGA_HEADER = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 24, 0];
const HDR_HEADER = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n";

const FILES: Record<string, string | Buffer> = {
  "colors.png": halves(RED, BLUE),
  // In each, one channel rises to the right and the others fall.
  "r.png": halves([0, 255, 255, 255], RED),
  "g.png": halves([255, 0, 255, 255], GREEN),
  "b.png": halves([255, 255, 0, 255], BLUE),
  "a.png": halves([255, 255, 255, 0], [0, 0, 0, 255]),
  "leaning.png": halves([38, 128, 218, 255], [218, 128, 218, 255]),
  "tile.1001.png": halves(GREEN, GREEN),
  "tile.1002.png": halves(RED, RED),
  "colors.tga": Buffer.from([...TGA_HEADER, 0, 255, 0, 255, 0, 0]),
  "colors.hdr": Buffer.from(`${HDR_HEADER}-Y 1 +X 2\n\0\0\x80\x81\x80\0\0\x81`, "latin1"),
  "looks.mtlx": `<materialx version="1.38" colorspace="lin_rec709">
    <tiledimage name="Image" type="color3">
      <input name="file" type="filename" value="colors.png" colorspace="srgb_texture" />
      <input name="uvoffset" type="vector2" value="0.5, 0" />
    </tiledimage>
    <open_pbr_surface name="Surface" type="surfaceshader">
      <input name="base_color" type="color3" nodename="Image" />
    </open_pbr_surface>
    <surfacematerial name="Shifted" type="material">
      <input name="surfaceshader" type="surfaceshader" nodename="Surface" />
    </surfacematerial>
  </materialx>`,
};

const shader = (name: string, id: string, ...lines: string[]) =>
  `def Shader "${name}" {\n uniform token info:id = "${id}"\n token outputs:out\n ${lines.join("\n")}\n}`;
const material = (...shaders: string[]) =>
  `{\n token outputs:surface.connect = <Surface.outputs:out>\n ${shaders.join("\n")}\n}`;

/** A UsdPreviewSurface with one input textured. */
function preview(input: string, file: string, channel: string, ...constants: string[]): string {
  const surface = [`float inputs:${input}.connect = <../Texture.outputs:${channel}>`, ...constants];
  return material(
    shader("Surface", "UsdPreviewSurface", ...surface),
    shader("Texture", "UsdUVTexture", `asset inputs:file = @${file}@`, `float outputs:${channel}`),
  );
}

const WHITE = "color3f inputs:diffuseColor = (0.8, 0.8, 0.8)";
const BLACK = "color3f inputs:diffuseColor = (0, 0, 0)";
const PAINTED = "color3f inputs:diffuseColor = (0, 1, 0)";

const PANELS = {
  base: preview("diffuseColor", "colors.png", "rgb"),
  emissive: preview("emissiveColor", "colors.png", "rgb", BLACK),
  opacityAlpha: preview("opacity", "a.png", "a", PAINTED),
  opacityRed: preview("opacity", "r.png", "r", PAINTED),
  metallic: preview("metallic", "b.png", "b", WHITE, "float inputs:roughness = 0.1"),
  roughness: preview("roughness", "g.png", "g", WHITE, "float inputs:metallic = 1"),
  occlusion: preview("occlusion", "r.png", "r", WHITE),
  normal: material(
    shader(
      "Surface",
      "ND_standard_surface_surfaceshader",
      "float3 inputs:normal.connect = <../Map.outputs:out>",
    ),
    shader("Map", "ND_normalmap", "float3 inputs:in.connect = <../Image.outputs:out>"),
    shader("Image", "ND_image_vector3", "asset inputs:file = @leaning.png@"),
  ),
  referenced: "(references = @looks.mtlx@</MaterialX/Materials/Shifted>) {}",
  omni: material(`def Shader "Surface" {
    uniform token info:implementationSource = "sourceAsset"
    uniform asset info:mdl:sourceAsset = @OmniPBR.mdl@
    asset inputs:diffuse_texture = @g.png@
    color3f inputs:diffuse_tint = (1, 1, 0)
    token outputs:out
  }`),
  udim: preview("diffuseColor", "tile.<UDIM>.png", "rgb"),
  tga: preview("diffuseColor", "colors.tga", "rgb"),
  hdr: preview("diffuseColor", "colors.hdr", "rgb"),
  cutout: preview("opacity", "a.png", "a", PAINTED, "float inputs:opacityThreshold = 0.5"),
  turned: material(
    shader("Surface", "UsdPreviewSurface", "color3f inputs:diffuseColor.connect = <../Texture.outputs:rgb>"),
    shader(
      "Texture",
      "UsdUVTexture",
      "asset inputs:file = @colors.png@",
      "float3 outputs:rgb",
      "float4 inputs:scale = (0.5, 1, 0.8, 1)",
      "float4 inputs:bias = (0.1, 0.2, 0, 0)",
      "float2 inputs:st.connect = <../Place.outputs:out>",
    ),
    shader(
      "Place",
      "UsdTransform2d",
      "float inputs:rotation = 30",
      "float2 inputs:scale = (2, 3)",
      "float2 inputs:translation = (0.2, 0.1)",
    ),
  ),
};
type Panel = keyof typeof PANELS;

const NAMES = Object.keys(PANELS) as Panel[];
const centre = (name: Panel) =>
  [2 * (NAMES.indexOf(name) % 4) - 3, 3 - 2 * (NAMES.indexOf(name) >> 2)] as const;

function panel(name: Panel): string {
  const width = name === "udim" ? 2 : 1;
  return `def Mesh "${name}" {
    point3f[] points = [(-0.9, -0.9, 0), (0.9, -0.9, 0), (0.9, 0.9, 0), (-0.9, 0.9, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    texCoord2f[] primvars:st = [(0, 0), (${width}, 0), (${width}, 1), (0, 1)] (interpolation = "vertex")
    double3 xformOp:translate = (${centre(name).join(", ")}, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    rel material:binding = </${name}/Look>
    def Material "Look" ${PANELS[name]}
  }`;
}

const [browser, host] = await Promise.all([launch(), Host.start()]);
host.add("/files/looks.usda", `#usda 1.0\n(metersPerUnit = 1)\n${NAMES.map(panel).join("\n")}`);
// Occlusion darkens only the light of an environment, so there is a dim, even one.
host.add(
  "/sky.hdr",
  Buffer.from(
    `${HDR_HEADER}-Y 4 +X 8\n${"\x02\x02\0\x08\x88\x80\x88\x80\x88\x80\x88\x7F".repeat(4)}`,
    "latin1",
  ),
);
for (const [name, body] of Object.entries(FILES)) host.add(`/files/${name}`, body);

const JOB = {
  folder: "/files/",
  root: "looks.usda",
  sidecars: Object.keys(FILES),
  runtime: "/runtime/",
  view: FRONT,
  environment: "/sky.hdr",
};

describe("looks", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  for (const client of CLIENTS) {
    describe(client, () => {
      let drawn: Awaited<ReturnType<Host["draw"]>>;
      before(async () => {
        drawn = await host.draw(browser, client, JOB, SIZE, SIZE);
      });

      /** The middles of a panel's left and right halves. */
      const sides = (name: Panel) => {
        const [x, y] = centre(name);
        return [x - 0.45, x + 0.45].map((at) => [(SIZE / 8) * (4 + at), (SIZE / 8) * (4 - y)] as const);
      };
      const hues = (name: Panel) => sides(name).map((point) => drawn.picture.hue(...point));
      const assertBrighter = (name: Panel, side: "left" | "right") => {
        const [left = NaN, right = NaN] = sides(name).map((point) => drawn.picture.rgb(...point)[1]);
        assert.ok((side === "left" ? left - right : right - left) > 15, `${name}: ${left} and ${right}`);
      };

      if (client === "babylon") {
        test("patches draw the same picture", async () => {
          const { picture } = await host.draw(browser, "stage", JOB, SIZE, SIZE);
          assert.equal(picture.shareUnlike(drawn.picture), 0);
        });
      }

      test("nothing is missing or approximated", () => {
        assert.deepEqual([drawn.logs, drawn.missingAssets], [[], []]);
      });

      test("base and emissive colours", () => {
        assert.deepEqual([...hues("base"), ...hues("emissive")], ["r", "b", "r", "b"]);
      });

      test("opacity, from alpha or from red", () => {
        assert.deepEqual([...hues("opacityAlpha"), ...hues("opacityRed")], ["", "g", "", "g"]);
      });

      test("smooth metal is dark under a dim sky, and rough metal catches the light", () => {
        assertBrighter("metallic", "left");
        assertBrighter("roughness", "right");
      });

      test("occlusion darkens", () => {
        assertBrighter("occlusion", "right");
      });

      test("a MaterialX normal map leans towards the light on the left", () => {
        assertBrighter("normal", "left");
      });

      test("a referenced MaterialX document, and OmniPBR", () => {
        assert.deepEqual([...hues("referenced"), ...hues("omni")], ["b", "r", "r", "g"]);
      });

      test("one face shows two UDIM tiles", () => {
        assert.deepEqual(hues("udim"), ["g", "r"]);
      });

      test("TGA and HDR images", () => {
        assert.deepEqual([...hues("tga"), ...hues("hdr")], ["g", "b", "b", "r"]);
      });
    });
  }
});
