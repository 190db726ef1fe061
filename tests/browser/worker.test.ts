// The worker's own promises, checked by posting it messages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { gzipSync } from "node:zlib";

import type { WorkerResponse } from "@babylonjs/loaders/USD/usdWorkerMessages.js";

import type { Description } from "../../web/description.js";
import { launch } from "./chromium.js";
import { EXTRAS, Host, WASM, WORKER, listFiles } from "./host.js";

interface Request {
  text: string;
  files?: Record<string, string>;
  wasmUrl?: string;
  subdivide?: number;
  /** The sizes of unused files that are staged before `files`. */
  ballast?: number[];
}

const cubes = (count: number) =>
  `#usda 1.0\n${Array.from({ length: count }, (_, i) => `def Cube "C${i}" { double size = ${i + 1}\n}\n`).join("")}`;
const CURVE = `#usda 1.0\ndef BasisCurves "C" {\nuniform token type = "linear"\nint[] curveVertexCounts = [2]
  point3f[] points = [(0, 0, 0), (1, 0, 0)]\nfloat[] widths = [0.1] (interpolation = "constant")\n}`;
const referring = (path: string) => `#usda 1.0\ndef "A" (references = @${path}@</C0>) {}\n`;

const [browser, host] = await Promise.all([launch(), Host.start()]);

/** Posts all the requests at once. Each answer is a count of shapes and triangles, or an error's message.
 * `folder` may end in a query for the worker's URL. */
async function ask(folder: string, ...requests: Request[]): Promise<(number | string)[]> {
  const page = await browser.newPage();
  await page.goto(`${host.origin}/blank.html`);
  const answers = await page.evaluate(
    ({ url, requests }) =>
      new Promise<(number | string)[]>((resolve) => {
        const worker = new Worker(url, { type: "module" });
        const answers: (number | string)[] = [];
        let pending = requests.length;
        worker.onmessage = ({ data }: MessageEvent<WorkerResponse>) => {
          if (data.type !== "result" && data.type !== "error") return;
          answers[data.requestId] =
            data.type === "result"
              ? data.statistics.analyticPrimitives + data.statistics.triangles
              : data.message;
          if (--pending === 0) resolve(answers);
        };
        const encoder = new TextEncoder();
        requests.forEach(({ text, files: texts = {}, wasmUrl, subdivide, ballast = [] }, requestId) => {
          const files: Record<string, Uint8Array<ArrayBuffer>> = {};
          for (const [i, size] of ballast.entries()) files[`ballast${i}`] = new Uint8Array(size);
          for (const [name, contents] of Object.entries(texts)) files[name] = encoder.encode(contents);
          const asset = { bytes: encoder.encode(text), fileName: "scene.usd", files, wasmUrl, subdivide };
          const transfer = Object.values(files).map(({ buffer }) => buffer);
          worker.postMessage({ type: "extract", requestId, asset }, transfer);
        });
      }),
    { url: folder.replace(/(?=\?)|$/, WORKER), requests },
  );
  await page.close();
  return answers;
}

/** Serves the worker in a folder of its own, beside `wasm` if there is one. */
function deploy(folder: string, wasm?: Uint8Array): string {
  host.add(folder + WORKER, readFileSync(`build/web/${WORKER}`));
  if (wasm) host.add(folder + WASM, wasm);
  return folder;
}

/** A module with the bridge's exports, whose extraction traps when given more than one file. */
function trappingWasm(): Uint8Array {
  const sized = (bytes: number[]) => [bytes.length, ...bytes];
  const section = (id: number, items: number[][]) => [id, ...sized([items.length, ...items.flat()])];
  const name = (text: string) => sized([...Buffer.from(text)]);
  const [I32, FUNCTION, CONSTANT, END] = [0x7f, 0x60, 0x41, 0x0b];
  const trapIfSeveralFiles = [0x20, 1, CONSTANT, 1, 0x4b, 0x04, 0x40, 0x00, END];
  return Uint8Array.from([
    ...Buffer.from("\0asm\x01\0\0\0"),
    ...section(1, [
      [FUNCTION, 0, 0],
      [FUNCTION, 1, I32, 1, I32],
      [FUNCTION, 3, I32, I32, I32, 1, I32],
    ]),
    ...section(3, [[0], [1], [2]]),
    ...section(5, [[0, 1]]),
    ...section(7, [
      [...name("memory"), 2, 0],
      ...["_initialize", "scrim_allocate", "scrim_extract"].map((text, i) => [...name(text), 0, i]),
    ]),
    ...section(
      10,
      [[], [CONSTANT, 8], [...trapIfSeveralFiles, CONSTANT, 0]].map((code) => sized([0, ...code, END])),
    ),
  ]);
}

describe("worker", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  test("a plain load downloads at most 200 KB gzipped, and the whole runtime is at most 300", (t) => {
    const gzipped = (names: string[]) =>
      names.reduce((sum, name) => sum + gzipSync(readFileSync(`build/web/${name}`)).length, 0);
    const [plain, whole] = [gzipped([WORKER, WASM]), gzipped(listFiles("build/web"))];
    t.diagnostic(`${plain} of ${whole} bytes`);
    assert.ok(plain <= 200_000 && whole <= 300_000);
  });

  test("only files that need the extras fail when those are missing or from another build", async () => {
    const folder = deploy("/lean/", readFileSync(`build/web/${WASM}`));
    const [rare, plain] = [{ text: CURVE }, { text: cubes(2) }];
    const [absent, next] = await ask(folder, rare, plain);
    assert.match(String(absent), /lean\/scrim-extras\.wasm: HTTP status 404/);
    const extras = readFileSync(`build/web/${EXTRAS}`);
    host.add(
      folder + EXTRAS,
      Buffer.from(extras.toString("latin1").replace(/scrim-\d/g, "scrim-x"), "latin1"),
    );
    const [foreign, last] = await ask(folder, rare, plain);
    assert.match(String(foreign), /scrim-extras\.wasm is from another build/);
    host.add("/renamed.wasm", extras);
    const [first, between, again] = await ask(`${folder}?extrasUrl=/renamed.wasm`, rare, plain, rare);
    assert.ok(typeof first === "number" && first > 0);
    assert.deepEqual([next, last, between, again], [2, 2, 2, first]);
  });

  test("the example scene needs no extras", async () => {
    const names = listFiles("examples/scene").filter((name) => name.endsWith(".usda"));
    const files = Object.fromEntries(
      names.map((name) => [name, readFileSync(`examples/scene/${name}`, "utf8")]),
    );
    const request = { text: files["theatre.usda"] ?? "", files };
    const [lean] = await ask(deploy("/core/", readFileSync(`build/web/${WASM}`)), request);
    assert.ok(typeof lean === "number" && lean > 0, String(lean));
  });

  test("pending requests each get their own answer, though one fails", async () => {
    const answers = await ask("/runtime/", { text: cubes(1) }, { text: "not USD" }, { text: cubes(5000) });
    assert.deepEqual([answers[0], answers[2]], [1, 5000]);
    assert.match(String(answers[1]), /^scene\.usd/);
  });

  test("subdivision is asked for in a request, or in the URL of the worker or of its import", async () => {
    const text = `#usda 1.0\ndef Mesh "M" {\npoint3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
      int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n}`;
    const answers = await ask(
      "/runtime/?subdivide=2",
      { text },
      { text, subdivide: 0 },
      { text, subdivide: -1 },
    );
    assert.deepEqual(answers, [24, 1, 'subdivide takes a whole number up to 12, not "-1"']);
    host.add(`/smooth/${WORKER}`, Buffer.from(`import "/runtime/${WORKER}?subdivide=1"`));
    assert.deepEqual(await ask("/smooth/", { text }), [6]);
  });

  test("file names are normalised, and those that leave the tree or clash are refused", async () => {
    const text = referring("./parts/é.usda");
    const answers = await ask(
      "/runtime/",
      { text, files: { ".\\parts\\é.usda": cubes(1), "./scene.usd": text } },
      { text, files: { "../a.usda": "" } },
      { text, files: { "/a.usda": "" } },
      { text, files: { "a.usda": "one", "./a.usda": "two" } },
    );
    assert.equal(answers[0], 1);
    assert.match(String(answers[1]), /"\.\.\/a\.usda" cannot name a file/);
    assert.match(String(answers[2]), /"\/a\.usda" cannot name a file/);
    assert.match(String(answers[3]), /Two different files are named "a\.usda"/);
  });

  test("wasmUrl is used only when no wasm of scrim's lies beside the worker", async () => {
    const foreign = Buffer.from("\0asm\x01\0\0\0");
    host.add("/foreign.wasm", foreign);
    const [renamed, stale] = [`/runtime/${WASM}`, "/foreign.wasm"].map((wasmUrl) => ({
      text: cubes(1),
      wasmUrl,
    }));
    assert.ok(renamed && stale);
    assert.deepEqual(await ask("/runtime/", stale), [1]);
    assert.deepEqual(await ask(deploy("/alone/"), renamed), [1]);
    assert.deepEqual(await ask(deploy("/mixed/", foreign), renamed), [1]);
    assert.match(String(await ask("/alone/", stale)), /foreign\.wasm: it is not scrim's wasm/);
  });

  test("the result has a description, with the path of each node", async () => {
    const page = await browser.newPage();
    await page.goto(`${host.origin}/blank.html`);
    const text = '#usda 1.0\ndef Xform "Rig" {\ndef Camera "Eye" {\nfloat focalLength = 35\n}\n}\n';
    const description = await page.evaluate(
      ({ url, text }) =>
        new Promise<Description | undefined>((resolve) => {
          const worker = new Worker(url, { type: "module" });
          worker.onmessage = ({ data }: MessageEvent<WorkerResponse & { description?: Description }>) => {
            if (data.type === "result" || data.type === "error") resolve(data.description);
          };
          const asset = { bytes: new TextEncoder().encode(text), fileName: "scene.usda" };
          worker.postMessage({ type: "extract", requestId: 0, asset });
        }),
      { url: `/runtime/${WORKER}`, text },
    );
    await page.close();
    assert.deepEqual(description?.nodePaths, ["/Rig", "/Rig/Eye"]);
    assert.deepEqual(
      description.cameras.map(({ node, focalLength }) => [node, focalLength]),
      [[1, 35]],
    );
  });

  test("a trap ends its own request, and the next one runs", async () => {
    const answers = await ask(deploy("/trap/", trappingWasm()), { text: "", files: { a: "" } }, { text: "" });
    assert.deepEqual(answers, ["scene.usd: extraction stopped: unreachable", ""]);
  });

  test("the heap works past 2 GiB, and running out of it ends only that request", async () => {
    const GIB = 2 ** 30;
    const high = { text: referring("./high.usda"), files: { "high.usda": cubes(1) }, ballast: [GIB, GIB] };
    const answers = await ask(
      "/runtime/",
      high,
      { text: cubes(1), ballast: [GIB, GIB, GIB, GIB] },
      { text: cubes(2) },
    );
    assert.deepEqual([answers[0], answers[2]], [1, 2]);
    assert.match(String(answers[1]), /ballast3: out of memory/);
  });
});
