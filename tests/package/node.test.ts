// The installed package in Node: extraction, sidecar files, aborts, the command and the types.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { getEventListeners } from "node:events";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import type * as scrim from "scrim-usd";

import { FIXTURES, listFiles } from "../browser/host.js";
import { install } from "./install.js";

const project = install();
const installed = join(project, "node_modules/scrim-usd");
writeFileSync(join(project, "entry.js"), 'export * from "scrim-usd";');
const { extract, openStage } = (await import(pathToFileURL(join(project, "entry.js")).href)) as typeof scrim;

const layer = (text: string) => Buffer.from(`#usda 1.0\n${text}`);
const references = (...paths: string[]) =>
  layer(paths.map((path, i) => `def "P${i}" (references = @${path}@</Part>) {}`).join("\n"));
const CUBE = layer('def Cube "Part" {}');
const textured = (path: string) =>
  layer(`def Mesh "Part" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    texCoord2f[] primvars:st = [(1.1, 0.1), (1.9, 0.1), (1.1, 0.9)] (interpolation = "vertex")
    rel material:binding = </Part/M>
    def Material "M" {
      token outputs:surface.connect = </Part/M/S.outputs:surface>
      def Shader "S" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Part/M/T.outputs:rgb>
        token outputs:surface
      }
      def Shader "T" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @${path}@
        float3 outputs:rgb
      }
    }
  }`);
const PNG = readFileSync(`${FIXTURES}/tiles.png`);

/** Extracts the first of the files, fetching the rest. */
async function fetching(tree: Record<string, Buffer>) {
  const asked: string[] = [];
  const [fileName = ""] = Object.keys(tree);
  const fetch = (path: string) => (asked.push(path), tree[path]);
  return { ...(await extract(tree[fileName] as Buffer, { fileName, fetch })), asked };
}

/** A program ends by itself only if no thread is left. */
function runProgram(text: string): string {
  const options = { cwd: project, encoding: "utf8", timeout: 120_000 } as const;
  return execFileSync(process.execPath, ["--input-type=module", "-e", text], options).trim();
}

describe("the package in Node", () => {
  test("a USDZ gives the buffers that the command gives", async () => {
    const file = `${FIXTURES}/gallery.usdz`;
    const phases: string[] = [];
    const result = await extract(readFileSync(file), { onProgress: ({ phase }) => phases.push(phase) });
    execFileSync("build/scrim", ["extract", file, "-o", join(project, "native")]);
    assert.ok(readFileSync(join(project, "native/commands.bin")).equals(Buffer.from(result.commands)));
    assert.ok(readFileSync(join(project, "native/data.bin")).equals(Buffer.from(result.data)));
    assert.deepEqual([result.statistics.materials, result.warnings], [11, []]);
    assert.deepEqual(phases, ["initializing", "staging", "extracting"]);
  });

  test("inputs of every kind stay their owner's, who may reuse them at once", async () => {
    const padded = Uint8Array.from([0, ...CUBE, 0]);
    const shared = new Uint8Array(new SharedArrayBuffer(CUBE.length));
    shared.set(CUBE);
    const whole = Uint8Array.from(CUBE).buffer;
    const files = new Map<string, scrim.BinaryInput>([
      ["a.usda", new DataView(padded.buffer, 1, CUBE.length)],
      ["b.usda", shared],
      ["c.usda", whole],
      ["d.usda", new Blob([CUBE])],
    ]);
    const root = Uint8Array.from(references(...files.keys()));
    const pending = extract(root, { files });
    root.fill(0);
    const { statistics, warnings } = await pending;
    assert.deepEqual([statistics.nodes, warnings], [4, []]);
    assert.ok(root.length > 0 && CUBE.equals(padded.subarray(1, -1)) && CUBE.equals(Buffer.from(whole)));
  });

  test("fetching a stage's files gives what supplying them gives", async () => {
    const folder = `${FIXTURES}/house`;
    const files = Object.fromEntries(
      listFiles(folder).map((name) => [name, readFileSync(join(folder, name))]),
    );
    const [root, fileName] = [readFileSync(`${folder}/house.usda`), "house.usda"];
    const given = await extract(root, { fileName, files });
    // The chimney is named by a wrong path, so only a list of files can reveal it.
    const chimney = { "parts/chimney.usda": readFileSync(`${folder}/parts/chimney.usda`) };
    const fetched = await extract(root, {
      fileName,
      files: chimney,
      fetch: (path) => readFile(join(folder, path)),
    });
    assert.deepEqual(
      [fetched.missingAssets, fetched.commands, fetched.data],
      [[], given.commands, given.data],
    );
  });

  test("a path is fetched once, from beside its layer and then beside the root", async () => {
    const { asked, warnings } = await fetching({
      "shot/set.usda": references(
        "../a/part.usda",
        "../b/part.usda",
        "../a/../a/part.usda",
        "C:\\\\Art\\\\cube.usda",
      ),
      "a/part.usda": textured("./wood.png"),
      "b/part.usda": textured("maps/wood.png"),
      "a/wood.png": PNG,
      "shot/maps/wood.png": PNG,
      "shot/cube.usda": CUBE,
    });
    const rounds = [
      ["a/part.usda", "b/part.usda", "shot/cube.usda"],
      ["a/wood.png", "b/maps/wood.png"],
      ["shot/maps/wood.png"],
    ];
    assert.deepEqual(asked, rounds.flat());
    assert.deepEqual(
      warnings.filter(({ message }) => !message.includes("cube.usda")),
      [],
    );
  });

  test("packages and UDIM tiles are fetched, and a package's own members are not", async () => {
    const gallery = readFileSync(`${FIXTURES}/gallery.usdz`);
    const outer = await fetching({ "a.usda": layer("(subLayers = [@g.usdz@])"), "g.usdz": gallery });
    assert.deepEqual([outer.asked, outer.statistics.materials], [["g.usdz"], 11]);
    const tiled = await fetching({ "a.usda": textured("t.<UDIM>.png"), "t.1002.png": PNG });
    assert.deepEqual([tiled.asked.length, tiled.missingAssets], [100, []]);
  });

  test("no URL, and no path that leaves the folder, reaches the callback", async () => {
    const urls = ["https://host.invalid/a.usda", "./https://host.invalid/a.usda", "./ //host.invalid/a.usda"];
    const climbs = ["../../a.usda", "../%2e%2e/a.usda", "../..%2fa.usda", "../.%2E?a.usda", "../x:/a.usda"];
    const { asked, missingAssets } = await fetching({ "root.usda": references(...urls) });
    assert.deepEqual([asked, missingAssets], [[], ["a.usda"]]);
    assert.deepEqual((await fetching({ "in/root.usda": references(...climbs) })).asked, []);
  });

  test("a 404 or a page is a missing file, and any other failure names its file", async () => {
    const answering = (response: () => Response) => extract(references("a.usda"), { fetch: response });
    const page = () => new Response("<!doctype html>", { headers: { "Content-Type": "text/html" } });
    assert.equal((await answering(() => new Response(CUBE))).statistics.analyticPrimitives, 1);
    assert.deepEqual((await answering(() => new Response("", { status: 404 }))).missingAssets, ["a.usda"]);
    assert.deepEqual((await answering(page)).missingAssets, ["a.usda"]);
    await assert.rejects(
      answering(() => new Response("", { status: 500 })),
      /Cannot fetch a\.usda: HTTP status 500/,
    );
  });

  test("bad input is refused with its place and cause", async () => {
    await assert.rejects(extract(layer("def {"), { fileName: "set.usda" }), /set\.usda:2:/);
    await assert.rejects(extract("chair.usdz" as never), /expected the file's bytes.*not String/);
    await assert.rejects(extract(CUBE, { files: { "../a.png": PNG } }), /"\.\.\/a\.png" cannot name a file/);
    await assert.rejects(extract(CUBE, { subdivide: 1.5 }), /subdivide takes a whole number/);
    await assert.rejects(extract(CUBE, { runtimeBaseUrl: join(project, "nowhere") }), /nowhere/);
  });

  test("an abort rejects with its reason, reaches a fetch in flight, and leaves no listener", async () => {
    const controller = new AbortController();
    let heard: AbortSignal | undefined;
    const fetch = (_path: string, signal: AbortSignal) => {
      heard = signal;
      controller.abort("enough");
      return new Promise<never>(() => undefined);
    };
    const options = { fetch, signal: controller.signal };
    await assert.rejects(extract(references("a.usda"), options), (reason) => reason === "enough");
    assert.deepEqual([heard?.aborted, getEventListeners(controller.signal, "abort")], [true, []]);
    await assert.rejects(extract(CUBE, options), (reason) => reason === "enough");
  });

  test("a stage is queried, switched, edited and exported, with the files that were fetched for it", async (t) => {
    const root = layer(`def Xform "Lamp" (variantSets = "shade"; variants = { string shade = "square" }) {
      variantSet "shade" = {
        "square" { def "Box" (references = @parts/box.usda@</Part>) {} }
        "round" { def Sphere "Ball" {} }
      }
    }`);
    const stage = await openStage(root, {
      fileName: "lamp.usda",
      fetch: (path) => ({ "parts/box.usda": CUBE })[path],
    });
    t.after(() => {
      stage.dispose();
    });
    const children = async () =>
      (await stage.children("/Lamp")).prims.map(({ path, type_name }) => `${type_name} ${path}`);
    assert.deepEqual(await children(), ["Cube /Lamp/Box"]);
    await stage.setVariant("/Lamp", "shade", "round");
    await stage.apply([{ op: "SetTranslate", path: "/Lamp", value: [1, 2, 3] }]);
    assert.deepEqual(await children(), ["Sphere /Lamp/Ball"]);
    // An op is in metres, and this stage in centimetres.
    assert.match(await stage.text(), /xformOp:translate = \(100, 200, 300\)/);
    assert.deepEqual((await extract(await stage.export("usdz"))).description.nodePaths, [
      "/Lamp",
      "/Lamp/Ball",
    ]);
  });

  test("a program ends after a load, a failure and an abort", () => {
    const output = runProgram(`
      import { extract, openStage } from "scrim-usd";
      const bytes = Buffer.from('#usda 1.0\\ndef Cube "A" {}');
      const controller = new AbortController();
      const onProgress = ({ phase }) => phase === "staging" && controller.abort();
      const loads = [extract(bytes), extract(bytes.subarray(0, 20)), extract(bytes, { signal: controller.signal, onProgress })];
      loads.push(openStage(bytes).then((stage) => stage.dispose()), openStage(bytes.subarray(0, 20)));
      console.log((await Promise.allSettled(loads)).map(({ status }) => status).join());`);
    assert.equal(output, "fulfilled,rejected,rejected,fulfilled,rejected");
  });

  test("code that few files need is fetched when one does, and only then", async () => {
    const points = layer('def Points "P" {\npoint3f[] points = [(0, 0, 0)]\nfloat[] widths = [1]\n}');
    assert.ok((await extract(points)).statistics.triangles > 0);
    const runtimeBaseUrl = join(project, "lean");
    cpSync(join(installed, "dist"), runtimeBaseUrl, {
      recursive: true,
      filter: (name) => !name.includes("extras"),
    });
    assert.equal((await extract(CUBE, { runtimeBaseUrl })).statistics.analyticPrimitives, 1);
    await assert.rejects(extract(points, { runtimeBaseUrl }), /lean\/scrim-extras\.wasm/);
    const extras = join(runtimeBaseUrl, "scrim-extras.wasm");
    writeFileSync(extras, "\0asm\x01\0\0\0");
    await assert.rejects(extract(points, { runtimeBaseUrl }), /from another build/);
    cpSync(join(installed, "dist/scrim-extras.wasm"), extras);
    const { statistics } = await extract(points, { runtimeBaseUrl });
    rmSync(extras);
    assert.deepEqual((await extract(points, { runtimeBaseUrl })).statistics, statistics);
  });

  test("the command copies the runtime, which then serves", async () => {
    const run = (...words: string[]) =>
      spawnSync(join(project, "node_modules/.bin/scrim-usd"), words, { cwd: project });
    assert.equal(run("copy", "public/a b").status, 0);
    const runtimeBaseUrl = join(project, "public/a b");
    assert.ok(readdirSync(runtimeBaseUrl).includes("babylon-usd-importer.worker.js"));
    assert.equal((await extract(CUBE, { runtimeBaseUrl })).statistics.analyticPrimitives, 1);
    assert.deepEqual(
      [run("copy").status, run("copy", "package.json/x").status, run("--help").status],
      [2, 1, 0],
    );
  });

  test("it has scrim's version, and no script or dependency", () => {
    const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8")) as Record<
      string,
      string
    >;
    assert.ok(
      readFileSync("include/scrim/context.h", "utf8").includes(`SCRIM_VERSION "${manifest.version ?? ""}"`),
    );
    assert.deepEqual([manifest.scripts, manifest.dependencies], [undefined, undefined]);
  });

  test("its types check strictly, and need nothing of Babylon's", () => {
    writeFileSync(
      join(project, "typed.ts"),
      `import { extract } from "scrim-usd";
      export const triangles: number = (await extract(new Blob())).statistics.triangles;
      // @ts-expect-error: a path is not a file's bytes
      await extract("chair.usdz");`,
    );
    const flags = ["--strict", "--noEmit", "--module", "nodenext", "--skipDefaultLibCheck", "--listFiles"];
    const tsc = spawnSync(resolve("node_modules/.bin/tsc"), [...flags, "typed.ts"], {
      cwd: project,
      encoding: "utf8",
    });
    assert.equal(tsc.status, 0, tsc.stdout);
    assert.doesNotMatch(tsc.stdout, /@babylonjs/);
  });
});
