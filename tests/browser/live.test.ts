// Editing an open stage in Chromium: what changes in the picture, and what is left afterwards.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import type { Page } from "playwright-core";

import type { Op } from "../../web/stage/methods.js";
import { launch } from "./chromium.js";
import { FIXTURES, Host } from "./host.js";
import type { View } from "./job.js";
import { Picture } from "./picture.js";

const SIZE = 160;
const view: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 100, fov: 0.08, target: [0, 0, 0] };
const pixel = (x: number, y: number): [number, number] => [(SIZE / 8) * (4 + x), (SIZE / 8) * (4 - y)];

const at = (place: string) =>
  `double3 xformOp:translate = (${place})\n uniform token[] xformOpOrder = ["xformOp:translate"]`;
const cube = (name: string, color: string, place: string) =>
  `def Cube "${name}" {\n double size = 1\n color3f[] primvars:displayColor = [(${color})]\n ${at(place)}\n}`;
const HEAD = "#usda 1.0\n(metersPerUnit = 1)\n";
const SCENE = `${HEAD}def Xform "Reds" {\n ${cube("A", "1, 0, 0", "-2, 0, 0")}\n ${cube("B", "1, 0, 0", "0, 0, 0")}\n}
${cube("Green", "0, 1, 0", "2, 0, 0")}
def Camera "Eye" {
  double3 xformOp:translate = (2, 3, 0)
  float xformOp:rotateX = -90
  uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
}
def SphereLight "Lamp" {\n float inputs:intensity = 4\n ${at("2, 2.5, 0")}\n}`;

const ROW = Array.from({ length: 250 }, (_, i) => cube(`C${i}`, "0, 0, 1", `${i / 25 - 5}, 0, 0`)).join("\n");
const rows = Array.from(
  { length: 40 },
  (_, i) => `def Xform "R${i}" (references = </Row>) {\n ${at(`0, ${i}, 0`)}\n}`,
);

const [browser, host] = await Promise.all([launch(), Host.start()]);
host.addFolder("/files/", FIXTURES);
host.add("/files/scene.usda", SCENE);
host.add("/files/crowd.usda", `${HEAD}class "Row" {\n${ROW}\n}\n${rows.join("\n")}`);

async function inPage(root: string, query: string, work: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: { width: SIZE, height: SIZE } });
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  await page.goto(`${host.origin}/stage.html?${query}`);
  await page.evaluate((job) => globalThis.draw(job), {
    folder: "/files/",
    root,
    sidecars: [],
    runtime: "/runtime/",
    view,
  });
  await work(page);
  await page.close();
  assert.deepEqual(faults, []);
}

/** Counts the meshes that the ops make, dispose of, and send matrices to. */
function edit(page: Page, ...ops: Op[]): Promise<{ made: number; gone: number; moved: number }> {
  return page.evaluate(async (ops) => {
    const before = live.applier.meshes;
    const moved = new Set();
    for (const mesh of before) {
      const update = mesh.thinInstanceBufferUpdated.bind(mesh);
      mesh.thinInstanceBufferUpdated = (kind) => {
        moved.add(mesh);
        update(kind);
      };
    }
    await live.stage.apply(ops);
    await live.render();
    const made = live.applier.meshes.filter((mesh) => !before.includes(mesh)).length;
    return { made, gone: before.filter((mesh) => mesh.isDisposed()).length, moved: moved.size };
  }, ops);
}

function pick(page: Page, x: number, y: number): Promise<(string | null)[]> {
  return page.evaluate(
    ([x, y]) => {
      const { scene, applier } = live;
      const stock = scene.pick(x, y);
      const own = applier.pick(scene.createPickingRay(x, y, null, null));
      return [own?.path ?? null, applier.pathOf(stock.pickedMesh, stock.thinInstanceIndex)];
    },
    pixel(x, y),
  );
}

describe("a live stage", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  test("an edit changes only its own mesh, and undo restores the picture", () =>
    inPage("scene.usda", "", async (page) => {
      const first = await Picture.of(page);
      assert.deepEqual(await pick(page, 0.1, 0.2), ["/Reds/B", "/Reds/B"]);
      assert.deepEqual(await edit(page, { op: "SetTranslate", path: "/Reds", value: [0, 2, 0] }), {
        made: 0,
        gone: 0,
        moved: 1,
      });
      assert.deepEqual(await pick(page, 0.1, 0.2), [null, null]);
      assert.deepEqual(await pick(page, -2.1, 2.2), ["/Reds/A", "/Reds/A"]);
      const paint = {
        path: "/Green",
        name: "primvars:displayColor",
        type_name: "color3f[]",
        value: "[(0, 0, 1)]",
      };
      assert.deepEqual(await edit(page, { op: "SetAttribute", ...paint }), { made: 1, gone: 1, moved: 0 });
      assert.deepEqual(await edit(page, { op: "SetActive", path: "/Reds/A", active: false }), {
        made: 0,
        gone: 0,
        moved: 0,
      });
      const edited = await Picture.of(page);
      assert.deepEqual(
        [pixel(-2, 2), pixel(0, 2), pixel(0, 0), pixel(2, 0)].map((p) => edited.hue(...p)),
        ["", "r", "", "b"],
      );
      assert.ok(edited.shareUnlike(first) > 0.05);
      const bounds = await page.evaluate(async () => {
        for (let i = 0; i < 3; i++) await live.stage.undo();
        await live.render();
        const box = live.applier.bounds("/Reds");
        return [
          box?.min.x,
          box?.max.x,
          ...live.applier.copies("/Reds/A").map((mesh) => mesh.thinInstanceCount),
        ];
      });
      assert.deepEqual(bounds, [-2.5, 0.5, 1]);
      assert.equal((await Picture.of(page)).shareUnlike(first), 0);
    }));

  for (const hand of ["left", "right"]) {
    test(`an authored camera sees by an authored light, in a ${hand}-handed scene`, () =>
      inPage("scene.usda", `${hand}&lights`, async (page) => {
        await page.evaluate(() => {
          for (const name of ["sky", "sun"]) live.scene.getLightByName(name)?.dispose();
          live.scene.activeCamera = live.applier.cameras.get("/Eye") ?? null;
        });
        // It looks down, with -Z at the top, so the cube moves to the upper right.
        await edit(page, { op: "SetTranslate", path: "/Green", value: [2.5, 0, -0.5] });
        const { left, bottom } = (await Picture.of(page)).extent("g");
        assert.ok(Math.abs(left - 0.5) < 0.02 && Math.abs(bottom - 0.5) < 0.02, `${left}, ${bottom}`);
        await edit(page, { op: "RemovePrim", path: "/Lamp" });
        assert.equal((await Picture.of(page)).hue(120, 40), "");
      }));
  }

  test("ten thousand equal prims take a few meshes, and moving one touches one", () =>
    inPage("crowd.usda", "right", async (page) => {
      const { prims, meshes, instances } = await page.evaluate(() => live.applier.statistics);
      assert.deepEqual([prims, meshes, instances], [10_040, 5, 10_000]);
      assert.deepEqual(await edit(page, { op: "SetTranslate", path: "/R7/C7", value: [0, -10, 0] }), {
        made: 0,
        gone: 0,
        moved: 1,
      });
      assert.deepEqual(await pick(page, 0.1, -3.2), ["/R7/C7", "/R7/C7"]);
    }));

  test("a new snapshot, disposal and aborts leave nothing behind", () =>
    inPage("gallery.usdz", "", async (page) => {
      const { first, second, last, aborted } = await page.evaluate(async () => {
        const { scene, applier, stage, open, render } = live;
        const count = () =>
          [
            scene.meshes,
            scene.geometries,
            scene.materials,
            scene.multiMaterials,
            scene.textures,
            scene.getEngine().getLoadedTexturesCache(),
          ].map((list) => list.length);
        const first = count();
        await stage.follow(() => undefined);
        await render();
        const second = count();
        applier.dispose();
        stage.dispose();
        const aborted: string[] = [];
        for (const delay of [0, 1, 5, 20]) {
          const controller = new AbortController();
          const opening = open(controller.signal).then(
            (opened) => opened.client.closed,
            (error: unknown) => error as Error,
          );
          await new Promise((resolve) => setTimeout(resolve, delay));
          controller.abort();
          aborted.push((await opening).name);
        }
        return { first, second, last: count(), aborted };
      });
      assert.deepEqual(second, first);
      // The scene keeps its own table for PBR lighting.
      assert.deepEqual(last, [0, 0, 0, 0, 1, 1]);
      assert.deepEqual(aborted, Array(4).fill("AbortError"));
      await Promise.all(
        page.workers().map((worker) => new Promise((resolve) => worker.on("close", resolve))),
      );
    }));
});
