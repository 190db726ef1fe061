// The installed package in a Vite app, served for development and built for production, in each Babylon client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";

import type { Page } from "playwright-core";

import { launch } from "../browser/chromium.js";
import { CLIENTS, type Client, Host } from "../browser/host.js";
import { Picture } from "../browser/picture.js";
import { install } from "./install.js";
import { develop, publish, visit } from "./site.js";

const SIZE = 200;
const read = (file: string) => [...readFileSync(file)];

const project = install();
execFileSync("build/scrim", [
  "cat",
  "tests/package/fixtures/orchard.usda",
  "-o",
  join(project, "orchard.usdz"),
]);
const orchard = read(join(project, "orchard.usdz"));
const early = [
  ...Buffer.from(`#usda 1.0
def Cube "A" {
  double3 xformOp:translate.timeSamples = { -10: (0, 0, 0), 10: (1, 0, 0) }
  uniform token[] xformOpOrder = ["xformOp:translate"]
}`),
];
const [browser, built] = await Promise.all([launch(), publish(project)]);
const faults: string[] = [];

async function photograph(page: Page, name: string): Promise<Picture> {
  const picture = await Picture.of(page);
  writeFileSync(`build/package-tests/${name}.png`, picture.png);
  return picture;
}

/** The clients smooth edges and filter textures differently, so pixels at an edge count only in the mean. */
function compare(a: Picture, b: Picture) {
  const apart = (p: number[], q: number[]) => Math.max(...p.map((value, i) => Math.abs(value - (q[i] ?? 0))));
  const found = { coloured: 0, mean: 0, worstInside: 0 };
  for (let y = 1; y < SIZE - 1; y++) {
    for (let x = 1; x < SIZE - 1; x++) {
      const difference = apart(a.rgb(x, y), b.rgb(x, y));
      found.mean += difference / (SIZE - 2) ** 2;
      const around = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => a.rgb(x + dx, y + dy)));
      if (around.some((other) => apart(a.rgb(x, y), other) > 8)) continue;
      found.worstInside = Math.max(found.worstInside, difference);
      if (a.hue(x, y)) found.coloured++;
    }
  }
  return found;
}

function showOrchard(page: Page) {
  return page.evaluate(async (bytes) => {
    const model = await client.load(Uint8Array.from(bytes));
    await show();
    Object.assign(globalThis, { model });
    return { statistics: model.statistics, missingAssets: model.missingAssets, drawn: model.drawn() };
  }, orchard);
}

/** Runs a load that must fail, and gives its error and what is held once all has settled. */
function failLoad(page: Page, bytes: number[], abortAt?: string, runtimeBaseUrl?: string) {
  return page.evaluate(
    async ({ bytes, abortAt, runtimeBaseUrl }) => {
      const controller = new AbortController();
      const abort = () => {
        controller.abort(new Error("enough"));
      };
      // Both clients have made GPU objects by the time that they decode or wrap an image.
      const RealBlob = Blob;
      globalThis.Blob = class extends RealBlob {
        constructor(parts?: BlobPart[], options?: BlobPropertyBag) {
          super(parts, options);
          if (abortAt === "image" && options?.type?.startsWith("image/")) queueMicrotask(abort);
        }
      };
      const onProgress = ({ phase }: { phase: string }) => {
        if (phase === abortAt) queueMicrotask(abort);
      };
      const options = { signal: controller.signal, onProgress, runtimeBaseUrl };
      const error = await client.load(Uint8Array.from(bytes), options).then(() => "it loaded", String);
      globalThis.Blob = RealBlob;
      return error;
    },
    { bytes, abortAt, runtimeBaseUrl },
  );
}

/** Some releases wait for the GPU or for a task, and a worker takes a moment to end. */
async function assertHolds(page: Page, expected: Record<string, number>, when: string): Promise<void> {
  const now = async () => ({ ...(await page.evaluate(() => held())), threads: page.workers().length });
  const wanted = { ...expected, workers: 0, urls: 0, threads: 0 };
  for (let tries = 0; tries < 200 && JSON.stringify(await now()) !== JSON.stringify(wanted); tries++) {
    await page.waitForTimeout(100);
  }
  assert.deepEqual(await now(), wanted, when);
}

describe("the package in a Vite app", () => {
  const pages = {} as Record<Client, Page>;
  before(async () => {
    for (const client of CLIENTS) pages[client] = await visit(browser, built, client, SIZE, faults);
  });
  afterEach(() => {
    assert.deepEqual(faults.splice(0), []);
  });
  after(async () => {
    await built.stop();
    await browser.close();
  });

  test("the production build has no warning about it", () => {
    assert.deepEqual(built.warnings, []);
  });

  test("a point-instanced USDZ has the same counts and picture in both clients", async (t) => {
    const look = async (client: Client) => {
      const counts = await showOrchard(pages[client]);
      const picture = await photograph(pages[client], client);
      await pages[client].evaluate("model.dispose()");
      const drawn = counts.drawn.map(({ path, instances }) => `${instances} ${path ?? ""}`).sort();
      return { counts: { ...counts, drawn }, picture };
    };
    const [a, b] = [await look("babylon"), await look("lite")];
    assert.deepEqual(a.counts, b.counts);
    assert.deepEqual(a.counts.drawn, ["1 /Orchard/Trees", "11 /Orchard/Trees", "12 /Orchard/Trees"]);
    assert.deepEqual([a.counts.statistics.instances, a.counts.missingAssets], [24, []]);

    const { coloured, mean, worstInside } = compare(a.picture, b.picture);
    t.diagnostic(
      `they differ by ${mean.toFixed(2)} of 255 on average, and by ${worstInside} at most off the edges`,
    );
    assert.ok(coloured > 0.05 * SIZE ** 2 && mean < 2 && worstInside <= 8);
  });

  for (const name of CLIENTS) {
    test(`${name}: 100 loads and disposals leave nothing behind, and nor does an abort or a failure`, async () => {
      const page = pages[name];
      const { idle, busy } = await page.evaluate(async (bytes) => {
        let [idle, busy] = [held(), held()];
        for (let cycle = 0; cycle <= 100; cycle++) {
          const model = await client.load(Uint8Array.from(bytes));
          // Drawing compiles shaders, which is slow with no GPU.
          if (cycle % 50 === 0) await show();
          busy = held();
          await model.dispose();
          // The first cycle makes what the engine keeps for itself.
          if (cycle === 0) idle = held();
        }
        return { idle, busy };
      }, orchard);
      for (const kind of name === "lite"
        ? ["gpuBuffers", "gpuTextures"]
        : ["glBuffers", "glTextures", "urls"]) {
        assert.ok((busy[kind] ?? 0) > (idle[kind] ?? 0), `the ledger sees a model's ${kind}`);
      }
      await assertHolds(page, idle, "after 100 cycles");

      for (const moment of ["initializing", "extracting", "materializing", "image"]) {
        assert.equal(await failLoad(page, orchard, moment), "Error: enough");
        await assertHolds(page, idle, `after an abort at ${moment}`);
      }
      assert.match(await failLoad(page, [...Buffer.from("#usda 1.0\ndef {")]), /scene\.usd:2:/);
      await assertHolds(page, idle, "after a syntax error");
    });

    test(`${name}: each prim's path leads to its node, in loads that overlap`, async () => {
      const files = ["tests/browser/fixtures/motion.usda", "tests/package/fixtures/studio.usda"].map(read);
      const found = await pages[name].evaluate(async (files) => {
        const before = Worker;
        const models = await Promise.all(files.map((bytes) => client.load(Uint8Array.from(bytes))));
        const names = models.map((model) => model.names());
        for (const model of models) await model.dispose();
        return { names, sameWorker: Worker === before };
      }, files);
      assert.ok(found.sameWorker);
      assert.deepEqual(
        found.names.map((names) => "/Studio/Crane/Eye" in names),
        [false, true],
      );
      for (const [path, name] of found.names.flatMap(Object.entries<string | undefined>)) {
        assert.equal(name, path.replace(/.*\//, ""));
      }
    });
  }

  for (const rightHanded of [false, true]) {
    test(`babylon: the stage's cameras show its lights, ${rightHanded ? "right" : "left"}-handed`, async () => {
      const page = pages.babylon;
      const studio = read("tests/package/fixtures/studio.usda");
      const made = await page.evaluate(
        async ({ studio, rightHanded }) => {
          const scene = new babylon.Scene(babylon.engine);
          scene.useRightHandedSystem = rightHanded;
          scene.clearColor.set(1, 0, 1, 1);
          const { container } = await babylon.loadUsdIntoSceneAsync(scene, Uint8Array.from(studio), {
            addToScene: false,
          });
          const early = scene.getNodes().length;
          container.addAllToScene();
          const lights = scene.lights.map((light) => [
            light.id,
            light.getClassName(),
            +light.intensity.toFixed(3),
          ]);
          return { early, active: scene.activeCamera?.id, lights };
        },
        { studio, rightHanded },
      );
      assert.deepEqual([made.early, made.active], [0, undefined]);
      assert.deepEqual(made.lights.slice(0, 5), [
        ["/Studio/Bulb", "PointLight", 0.785],
        ["/Studio/Spot", "SpotLight", 9.425],
        ["/Studio/Panel", "SpotLight", 0.8],
        ["/Studio/Sun", "DirectionalLight", 0.2],
        ["/Studio/Sky", "HemisphericLight", 0.02],
      ]);
      for (const camera of ["Eye", "Plan"]) {
        await page.evaluate(async (camera) => {
          const scene = babylon.engine.scenes.at(-1);
          scene?.setActiveCameraByName(camera);
          await scene?.whenReadyAsync();
          scene?.render();
        }, camera);
        // Either sees 10 m of the floor, which is 8 m wide.
        const picture = await photograph(page, `studio-${camera}`);
        const hue = (x: number, y: number) => picture.hue(SIZE * (0.5 + x / 10), SIZE * (0.5 - y / 10));
        assert.deepEqual(
          [hue(-2.5, 2.5), hue(2.5, 2.5), hue(-2.5, -2.5), hue(2.5, -2.5)],
          ["r", "g", "b", ""],
        );
        assert.deepEqual([hue(3.1, 2.5), hue(3.4, 2.5), hue(3.9, 0), hue(4.1, 0)], ["g", "", "", "rb"]);
      }
      await page.evaluate(() => babylon.engine.scenes.at(-1)?.dispose());
    });
  }

  test("babylon: tracks that start before time code 0 keep their keys in order", async () => {
    const tracks = await pages.babylon.evaluate(async (bytes) => {
      const scene = new babylon.Scene(babylon.engine);
      const { container } = await babylon.loadUsdIntoSceneAsync(scene, Uint8Array.from(bytes));
      const started = container.animationGroups.flatMap((group) => group.start(true).targetedAnimations);
      const frames = started.map(({ animation }) => animation.getKeys().map(({ frame }) => frame));
      scene.dispose();
      return frames;
    }, early);
    assert.ok(tracks.some(([first = 0]) => first < 0));
    for (const frames of tracks)
      assert.deepEqual(
        frames,
        [...frames].sort((a, b) => a - b),
      );
  });

  test("babylon: an open stage is drawn, follows an edit and ends its worker", async () => {
    const page = pages.babylon;
    const found = await page.evaluate(async (bytes) => {
      const scene = new babylon.Scene(babylon.engine);
      const stage = await usd.openStage(Uint8Array.from(bytes), { fileName: "orchard.usdz" });
      const applier = new babylon.SceneApplier(scene);
      await stage.follow((patch) => {
        applier.apply(patch);
      });
      await applier.whenReady();
      const before = applier.bounds()?.min.y ?? NaN;
      await stage.apply([{ op: "SetTranslate", path: "/Orchard", value: [0, 2, 0] }]);
      const rise = (applier.bounds()?.min.y ?? NaN) - before;
      const instances = applier.meshes.reduce((sum, mesh) => sum + mesh.thinInstanceCount, 0);
      stage.dispose();
      applier.dispose();
      scene.dispose();
      return [instances, rise.toFixed(3), held().workers];
    }, orchard);
    assert.deepEqual(found, [24, "2.000", 0]);
  });

  test("the copied runtime serves from another origin, and a wrong folder is named", async (t) => {
    execFileSync(join(project, "node_modules/.bin/scrim-usd"), ["copy", "public/scrim"], { cwd: project });
    const elsewhere = await new Host().listen();
    t.after(() => {
      elsewhere.stop();
    });
    elsewhere.addFolder("/scrim/", join(project, "public/scrim"));
    const page = pages.babylon;
    const idle = await page.evaluate(() => held());
    const instances = await page.evaluate(
      async ({ bytes, runtimeBaseUrl }) =>
        (await usd.extract(Uint8Array.from(bytes), { runtimeBaseUrl })).statistics.instances,
      { bytes: orchard, runtimeBaseUrl: `${elsewhere.origin}/scrim` },
    );
    assert.equal(instances, 24);
    assert.match(
      await failLoad(page, orchard, undefined, `${elsewhere.origin}/wrong/`),
      /Cannot load .*\/wrong\//,
    );
    await assertHolds(page, idle, "after both");
    assert.deepEqual(
      faults.splice(0).filter((fault) => !fault.includes("/wrong/")),
      [],
    );
  });

  test("it runs in the app's own worker", async () => {
    const count = await pages.lite.evaluate((bytes) => extractInWorker(Uint8Array.from(bytes)), orchard);
    assert.equal(count, 24);
  });

  test("the development server finds the runtime too", async (t) => {
    const site = await develop(project);
    t.after(() => site.stop());
    for (const client of CLIENTS) {
      const page = await visit(browser, site, client, SIZE, faults);
      const instances = await page.evaluate(
        async (bytes) => (await globalThis.client.load(Uint8Array.from(bytes))).statistics.instances,
        orchard,
      );
      assert.equal(instances, 24);
      await page.close();
    }
  });
});
