// The runtime under the unmodified Babylon.js and Babylon Lite loaders: what they count and what they draw.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";

import { launch } from "./chromium.js";
import { CLIENTS, FIXTURES, Host, WASM, WORKER, listFiles } from "./host.js";
import type { Job, View } from "./job.js";

// From far down +Z, so that the picture is a map of x and y from -4 to 4.
const SIZE = 320;
const FRONT: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 100, fov: 0.08, target: [0, 0, 0] };
const pixel = (x: number, y: number) => [(SIZE / 8) * (4 + x), (SIZE / 8) * (4 - y)] as const;

const HOUSE = { folder: "/files/house/", root: "house.usda" };
const PARTS = listFiles(`${FIXTURES}/house`).filter((name) => name !== HOUSE.root);

const [browser, host, elsewhere] = await Promise.all([launch(), Host.start(), Host.start()]);
host.addFolder("/files/", FIXTURES);

describe("stock clients", () => {
  after(async () => {
    host.stop();
    elsewhere.stop();
    await browser.close();
  });

  for (const client of CLIENTS) {
    const draw = async (job: Partial<Job> & { root: string }) => {
      const whole = { folder: "/files/", sidecars: [], runtime: "/runtime/", view: FRONT, ...job };
      const drawn = await host.draw(browser, client, whole, SIZE, SIZE);
      const hues = (...points: [number, number][]) =>
        points.map((point) => drawn.picture.hue(...pixel(...point)));
      /** Around a point: top left, top right, bottom left, bottom right. */
      const quarters = (x: number, y: number) =>
        hues([x - 0.5, y + 0.5], [x + 0.5, y + 0.5], [x - 0.5, y - 0.5], [x + 0.5, y - 0.5]);
      return { ...drawn, hues, quarters };
    };

    describe(client, () => {
      let gallery: Awaited<ReturnType<typeof draw>>;
      before(async () => {
        gallery = await draw({ root: "gallery.usda", sidecars: ["tiles.png"] });
      });

      test("a text layer reports its counts, phases and timings", () => {
        const { statistics, timings, phases, logs, missingAssets } = gallery;
        assert.deepEqual([logs, missingAssets], [[], []]);
        assert.equal(statistics.analyticPrimitives, 4);
        assert.equal(statistics.materials, 11);
        assert.deepEqual(phases.slice(-4), ["initializing", "staging", "extracting", "materializing"]);
        assert.ok(timings.stageOpenMs > 0 && timings.totalMs >= timings.stageOpenMs + timings.heapCopyMs);
      });

      test("a texture is upright, and UsdTransform2d turns it", () => {
        assert.deepEqual(gallery.quarters(-3, 3), ["r", "g", "b", "rg"]);
        assert.deepEqual(gallery.quarters(-1, 3), ["b", "r", "rg", "g"]);
      });

      test("a left-handed mesh shows its clockwise side only", () => {
        assert.deepEqual(gallery.hues([1, 3], [3, 3]), ["g", ""]);
      });

      test("analytic shapes have their outlines and axes", () => {
        assert.deepEqual(gallery.hues([-3, 1], [-2.3, 1.7], [-1, 1.7], [-0.3, 1.7]), ["r", "r", "g", ""]);
        assert.deepEqual(gallery.quarters(1, 1), ["b", "", "b", ""]);
        assert.deepEqual(gallery.hues([3.7, 1], [3, 1.7], [3.7, 1.7]), ["rg", "rg", ""]);
      });

      test("native instances are drawn, the mirrored one too", () => {
        assert.deepEqual(gallery.quarters(-3, -1), ["", "g", "g", ""]);
      });

      test("point instances are drawn, the mirrored one too, but not a hidden one", () => {
        assert.deepEqual(gallery.quarters(-1, -1), ["g", "g", "", "g"]);
      });

      test("opacity blends, and a threshold cuts out", () => {
        assert.deepEqual(gallery.hues([1, -1]), ["rb"]);
        assert.deepEqual(gallery.quarters(3, -1), ["", "b", "", "b"]);
      });

      test("an image's alpha cuts holes only in the material that asks for it", () => {
        assert.deepEqual(gallery.quarters(1, -3), ["", "g", "b", "rg"]);
        assert.deepEqual(gallery.hues([-3.5, 3.5]), ["r"]);
      });

      test("a threshold tests the opacity alone, not the colour image's alpha", async () => {
        const { quarters } = await draw({ root: "thresholds.usda", sidecars: ["gallery.usda", "tiles.png"] });
        assert.deepEqual(quarters(-2, 0), ["r", "g", "b", "rg"]);
        assert.deepEqual(quarters(2, 0), ["r", "", "b", "rg"]);
      });

      test("a normal map's +X leans right and its +Y leans up", () => {
        // The light is at the upper left. The map leans right where it is red and up where it is green.
        const light = (x: number, y: number) => gallery.picture.rgb(...pixel(x, y))[1] ?? NaN;
        const [right, up, neither, both] = [
          light(-3.5, -2.5),
          light(-2.5, -2.5),
          light(-3.5, -3.5),
          light(-2.5, -3.5),
        ];
        assert.ok(
          up > neither + 10 && neither > right + 10 && up > both + 10,
          String([right, up, neither, both]),
        );
      });

      test("subsets take their own materials", () => {
        assert.deepEqual(gallery.hues([-1.5, -3], [-0.5, -3]), ["r", "b"]);
      });

      for (const [root, ...sidecars] of [["gallery.usdc", "tiles.png"], ["gallery.usdz"]] as const) {
        test(`${root} gives the same counts and picture as the text`, async () => {
          const { statistics, picture } = await draw({ root, sidecars });
          assert.deepEqual({ ...statistics, dataBytes: 0 }, { ...gallery.statistics, dataBytes: 0 });
          assert.ok(picture.png.equals(gallery.picture.png));
        });
      }

      test("a Z-up stage of many files composes, finding an absolute path by its name", async () => {
        const { hues, quarters, statistics, missingAssets, logs } = await draw({ ...HOUSE, sidecars: PARTS });
        assert.deepEqual(
          [quarters(-2, 0), hues([2, 0], [0, 2])],
          [
            ["r", "g", "b", "rg"],
            ["g", "b"],
          ],
        );
        assert.deepEqual([statistics.meshes, statistics.triangles, statistics.analyticPrimitives], [1, 2, 2]);
        assert.deepEqual(missingAssets, []);
        assert.match(logs.join("\n"), /^warning: .*Chimney\.usda/i);
      });

      test("missing files are listed by name, and the rest is drawn", async () => {
        const sidecars = PARTS.filter((name) => !name.startsWith("paint/"));
        const { hues, missingAssets } = await draw({ ...HOUSE, sidecars, resolveByFileName: false });
        assert.deepEqual(missingAssets, ["Chimney.usda", "red, green.png"]);
        assert.deepEqual(hues([2, 0], [0, 2]), ["g", ""]);
      });

      test("a malformed file fails with its line and column", async () => {
        host.add("/files/broken.usda", '#usda 1.0\ndef Cube "A" {\n  double size = ?\n}\n');
        await assert.rejects(draw({ root: "broken.usda" }), /broken\.usda:3:17/);
      });

      test("the runtime loads from another origin, and with the wrong type for its wasm", async () => {
        elsewhere.add(`/runtime/${WASM}`, readFileSync(`build/web/${WASM}`), "text/plain");
        const { picture } = await draw({ root: "gallery.usdz", runtime: `${elsewhere.origin}/runtime/` });
        assert.ok(picture.png.equals(gallery.picture.png));
      });

      test("a wasm that is not there is named, and no CDN is tried", async () => {
        host.add(`/alone/${WORKER}`, readFileSync(`build/web/${WORKER}`));
        await assert.rejects(
          draw({ root: "gallery.usdz", runtime: "/alone/" }),
          /alone\/.*wasm: HTTP status 404/,
        );
      });
    });
  }
});
