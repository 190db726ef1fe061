// openStage in Node, and the client over a transport that loses messages.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  Client,
  decodePatch,
  type OpenOptions,
  openStage,
  type Patch,
  Stage,
} from "../../web/stage/index.js";
import { inThisThread } from "../../web/stage/local.js";
import { FIXTURES, listFiles } from "./host.js";

const wasmUrl = pathToFileURL("build/stage/scrim-stage.wasm");
const open = (bytes: Uint8Array, options: OpenOptions = {}) => openStage(bytes, { wasmUrl, ...options });

const SCENE = Buffer.from(`#usda 1.0
(
  metersPerUnit = 1
  startTimeCode = 0
  endTimeCode = 10
)
def Xform "World" (
  variantSets = "shape"
  variants = { string shape = "cube" }
) {
  variantSet "shape" = {
    "cube" { def Cube "Thing" {} }
    "ball" { def Sphere "Thing" {} }
  }
  def Camera "Œil" {
    double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 10: (10, 0, 0) }
    uniform token[] xformOpOrder = ["xformOp:translate"]
  }
  def "Lost" (references = @./lost.usda@) {}
}`);

async function record(stage: Stage): Promise<Patch[]> {
  const patches: Patch[] = [];
  await stage.follow((patch) => patches.push(patch));
  return patches;
}

async function drawnVertices(stage: Stage): Promise<number> {
  return (await record(stage))
    .flatMap(({ meshes }) => meshes)
    .reduce((sum, mesh) => sum + mesh.positions.length, 0);
}

test("a stage answers queries", async () => {
  const stage = await open(SCENE);
  const { cameras, variant_prims, end_time, prim_count } = await stage.describe();
  assert.deepEqual([cameras, variant_prims, end_time, prim_count], [["/World/Œil"], ["/World"], 10, 4]);
  assert.equal((await stage.children()).prims[0]?.child_count, 3);
  assert.equal((await stage.search("THI")).prims[0]?.path, "/World/Thing");
  assert.deepEqual((await stage.prim("/World")).variant_sets, {
    shape: { selection: "cube", variants: ["ball", "cube"] },
  });
  const [moving] = await stage.properties("/World/Œil", 5);
  assert.deepEqual(
    [moving?.value, moving?.source, moving?.opinions[0]?.line],
    ["(5, 0, 0)", "timeSamples", 16],
  );
  assert.deepEqual((await stage.problems()).missingAssets, ["./lost.usda"]);
  await assert.rejects(stage.prim("/Nowhere"), { name: "RpcError", kind: "not-found" });
  await assert.rejects(stage.setTime(NaN), /`time` is NaN/);
  await assert.rejects(stage.search("\ud800"), { kind: "parse" });
  stage.dispose();
  await assert.rejects(stage.describe(), /disposed/);
});

test("each change has arrived as a patch by the time its call resolves", async () => {
  const stage = await open(SCENE);
  const changed: string[] = [];
  stage.onChange(({ resynced }) => changed.push(...resynced));
  const patches = await record(stage);
  const cube = patches[0]?.meshes[0]?.id;
  await stage.setTime(2.5);
  assert.deepEqual(
    patches[1]?.entities.map(({ path, transform }) => [path, transform?.matrix?.[12]]),
    [["/World/Œil", 2.5]],
  );
  await stage.setVariant("/World", "shape", "ball");
  assert.deepEqual(
    [patches[2]?.entities.length, patches[2]?.meshes.length, patches[2]?.released],
    [1, 1, [cube]],
  );
  assert.deepEqual(changed, ["/World"]);
  assert.match(await stage.text(), /shape = "ball"/);
  await stage.undo();
  assert.match(await stage.text(), /shape = "cube"/);
  await stage.redo();
  await assert.rejects(stage.apply([{ op: "RemovePrim", path: "/Nowhere" }]), /Nowhere/);
  assert.equal(patches.length, 5);
});

test("sidecars stay their owner's, and an export holds them and the edits", async () => {
  const names = listFiles(`${FIXTURES}/house`);
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(`${FIXTURES}/house/${name}`)]));
  const root = readFileSync(`${FIXTURES}/house/house.usda`);
  const opening = open(root, { fileName: "house.usda", files });
  const untouched = Buffer.from(root);
  root.fill(0);
  const stage = await opening;
  await stage.apply([{ op: "AddPrim", parent_path: "/", name: "Added", type_name: "Cone" }], {
    layer: "@view@",
  });
  const again = await open(await stage.export("usdz"), { fileName: "house.usdz" });
  assert.equal((await again.prim("/Added")).type_name, "Cone");
  assert.equal(await drawnVertices(again), await drawnVertices(stage));
  assert.equal((await record(again))[0]?.images.length, 1);
  const glb = Buffer.from(await stage.export("glb"));
  assert.deepEqual([glb.toString("latin1", 0, 4), glb.readUInt32LE(8)], ["glTF", glb.length]);

  const layers = Object.fromEntries(Object.entries(files).filter(([name]) => name.endsWith(".usda")));
  const bare = await open(untouched, { fileName: "house.usda", files: layers });
  assert.ok((await bare.problems()).missingAssets.some((path) => path.endsWith("red, green.png")));
});

test("a stage whose default prim is absent still draws", async () => {
  const stage = await open(Buffer.from(`#usda 1.0\n(defaultPrim = "Gone")\ndef Cube "Box" {}`));
  assert.equal(await drawnVertices(stage), 24 * 3);
});

test("what cannot open says why, and leaves no listener", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  await assert.rejects(
    open(Buffer.from("#usda 1.0\ndef {"), { fileName: "bad.usda", signal }),
    /bad\.usda:2/,
  );
  await assert.rejects(open(Buffer.from("nonsense"), { fileName: "bad.usdz", signal }), /bad\.usdz/);
  await assert.rejects(open(SCENE, { fileName: "../up.usda", signal }), /cannot name a file/);
  assert.equal(getEventListeners(signal, "abort").length, 0);
  const stage = await open(SCENE, { signal });
  const opening = open(SCENE, { signal });
  controller.abort();
  await assert.rejects(opening, { name: "AbortError" });
  await assert.rejects(stage.describe(), { name: "AbortError" });
});

test("a lost patch is noticed, and a snapshot follows", async () => {
  const module = await WebAssembly.compile(new Uint8Array(readFileSync(wasmUrl)));
  const transport = inThisThread({ module, files: new Map([["a.usda", SCENE]]), resolveByFileName: true });
  const client = new Client(transport);
  const deliver = transport.onmessage;
  const messages: ArrayBuffer[] = [];
  transport.onmessage = (data) => {
    if (typeof data === "string" || messages.push(data) !== 2) deliver?.(data);
  };
  const { doc } = await client.call("document.open", { path: "a.usda" });
  await client.call("world.mount", { doc });
  const stage = new Stage(client, doc);
  const patches = await record(stage);
  for (const time of [1, 2, 3]) await stage.setTime(time);
  assert.deepEqual(
    patches.map(({ snapshot, time }) => [snapshot, time]),
    [
      [true, 0],
      [true, 2],
      [false, 3],
    ],
  );

  const [whole = new ArrayBuffer(0)] = messages;
  const later = Uint8Array.from([...new Uint8Array(whole), 99, 0, 0, 0, 4, 0, 0, 0, 1, 2, 3, 4]);
  assert.deepEqual(decodePatch(later.buffer), decodePatch(whole));
  assert.throws(() => decodePatch(whole.slice(0, -4)), /cut short/);
  later[4] = 2;
  assert.throws(() => decodePatch(later.buffer), /version 2/);
});
