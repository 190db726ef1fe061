// `scrim grid` with node-metaverse, an independent Second Life client, and with plain HTTP.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import metaverse from "@caspertech/node-metaverse";
import { Agent } from "@caspertech/node-metaverse/dist/lib/classes/Agent.js";
import { Caps } from "@caspertech/node-metaverse/dist/lib/classes/Caps.js";
import { ClientEvents } from "@caspertech/node-metaverse/dist/lib/classes/ClientEvents.js";
import { LLGLTFMaterial } from "@caspertech/node-metaverse/dist/lib/classes/LLGLTFMaterial.js";
import { LLGLTFMaterialOverride } from "@caspertech/node-metaverse/dist/lib/classes/LLGLTFMaterialOverride.js";
import { LLGLTFResolvedMaterial } from "@caspertech/node-metaverse/dist/lib/classes/LLGLTFResolvedMaterial.js";
import { LLSD } from "@caspertech/node-metaverse/dist/lib/classes/llsd/LLSD.js";
import { ExtraParams } from "@caspertech/node-metaverse/dist/lib/classes/public/ExtraParams.js";
import { LLMesh } from "@caspertech/node-metaverse/dist/lib/classes/public/LLMesh.js";
import { ReflectionProbeFlags } from "@caspertech/node-metaverse/dist/lib/classes/public/ReflectionProbeFlags.js";
import { RenderMaterialParam } from "@caspertech/node-metaverse/dist/lib/classes/public/RenderMaterialParam.js";

const { AssetType, UUID } = metaverse;
const VECTORS = "tests/data/grid";
const id = (digits: string) => `5c81${digits}-0a1b-4c2d-8e3f-0123456789ab`;
const [BINARY, XML, MESH] = [id("0040"), id("0041"), id("0070")];

const folder = mkdtempSync(join(tmpdir(), "scrim-grid-"));
const inFolder = (name: string) => join(folder, name);
const grid = (...args: string[]) => execFileSync("build/scrim", ["grid", ...args, "--strict"]).toString();

function save(name: string, bytes: string | Buffer): string {
  writeFileSync(inFolder(name), bytes);
  return inFolder(name);
}

const dump = (kind: string, bytes: string | Buffer, ...args: string[]): unknown =>
  JSON.parse(grid("dump", kind, save("dumped", bytes), ...args));

// Every asset that is served comes from scrim's writers.
copyFileSync(`${VECTORS}/folder/manifest.json`, inFolder("manifest.json"));
grid("convert", `${VECTORS}/material/full.bin`, "-o", inFolder(`${BINARY}.material`));
grid("convert", `${VECTORS}/material/clamped.notation`, "-o", inFolder("clamped.material"));
grid("convert", inFolder("clamped.material"), "--to", "xml", "-o", inFolder(`${XML}.material`));
grid("convert", `${VECTORS}/mesh/quad.llmesh`, "-o", inFolder(`${MESH}.llmesh`));

const server = spawn("build/scrim", ["grid", "serve", folder, "--strict"], {
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill());
const [greeting] = (await once(createInterface(server.stdout), "line")) as [string];
const seed = /http:\/\/127\.0\.0\.1:\S+/.exec(greeting)?.[0] ?? assert.fail(greeting);

// node-metaverse has no use for override events, and logs each as JSON.
const heard = new Promise<string>((resolve) => {
  console.log = (line: string) => {
    if (line.startsWith("{")) resolve(line);
  };
});
const clientEvents = new ClientEvents();
const caps = new Caps(new Agent(clientEvents), seed, clientEvents);

after(async () => {
  await caps.eventQueueClient?.shutdown();
  server.kill();
  assert.deepEqual(await once(server, "exit"), [0, null]);
  rmSync(folder, { recursive: true });
});

async function fetchMaterial(uuid: string): Promise<LLGLTFResolvedMaterial> {
  const asset = new LLGLTFMaterial(await caps.downloadAsset(new UUID(uuid), AssetType.Material));
  assert.deepEqual([asset.version, asset.type], ["1.1", "GLTF 2.0"]);
  return LLGLTFResolvedMaterial.resolve(asset.data);
}

function assertNear(got: number[] | undefined, wanted: number[]): void {
  assert.equal(got?.length, wanted.length);
  assert.ok(
    got.every((number, i) => Math.abs(number - (wanted[i] ?? NaN)) < 1e-4),
    got.join(),
  );
}

test("node-metaverse fetches and reads materials", async () => {
  const full = await fetchMaterial(BINARY);
  const slots = [
    full.baseColorTexture,
    full.normalTexture,
    full.metallicRoughnessTexture,
    full.emissiveTexture,
  ];
  assert.deepEqual(
    slots.map((slot) => slot.textureID),
    ["0010", "0011", "0012", "0013"].map(id),
  );
  assert.deepEqual(
    [full.baseColorFactor, full.emissiveFactor],
    [
      [0.8, 0.6, 0.4, 0.75],
      [0.5, 0.25, 0.125],
    ],
  );
  assert.deepEqual(
    [full.metallicFactor, full.roughnessFactor, full.alphaMode, full.alphaCutoff, full.doubleSided],
    [0.2, 0.7, 2, 0.25, true],
  );

  const clamped = await fetchMaterial(XML);
  assert.deepEqual(clamped.baseColorTexture, {
    textureID: id("0030"),
    transform: { offset: [0.25, 0.5], scale: [2, 4], rotation: 0.5 },
  });
  await assert.rejects(fetchMaterial(id("0404")), /404/);
});

test("node-metaverse fetches and reads a mesh, and scrim reads it back changed", async () => {
  const mesh = await LLMesh.from(await caps.downloadAsset(new UUID(MESH), AssetType.Mesh));
  const [face, empty] = mesh.lodLevels.high_lod ?? [];
  assert.ok(face && empty?.noGeometry);
  assertNear(
    face.position?.flatMap((p) => p.toArray()),
    [-0.5, -0.25, 0, 0.5, -0.25, 0, 0.5, 0.25, 0.1, -0.5, 0.25, 0.5],
  );
  assertNear(face.normal?.[3]?.toArray(), [-1, 1, -0.6]);
  assertNear(
    face.texCoord0?.flatMap((uv) => uv.toArray()),
    [0, -1, 2, -1, 2, 1, 0, 1],
  );
  assert.deepEqual(face.triangleList, [0, 1, 2, 0, 2, 3]);
  assert.deepEqual(mesh.skin?.jointNames, ["mPelvis"]);

  mesh.lodLevels.low_lod = [{ ...face, triangleList: [0, 1, 3] }];
  const read = dump("mesh", await mesh.toAsset()) as Record<
    string,
    { triangles: number; min: number[]; max: number[] }[] | undefined
  >;
  assert.deepEqual(
    [read.high_lod, read.low_lod].map((faces) => faces?.map((each) => each.triangles)),
    [[2, 0], [1]],
  );
  assertNear(read.low_lod?.[0]?.min.concat(read.low_lod[0].max), [-0.5, -0.25, 0, 0.5, 0.25, 0.5]);
});

test("node-metaverse hears the overrides on the event queue", { timeout: 30_000 }, async () => {
  const event = JSON.parse(await heard) as { message: string; body: { ParamList: { Parameter: string }[] } };
  assert.equal(event.message, "LargeGenericMessage");
  const gltf = /'gltf_json':\['(.*)\\n'\]/.exec(event.body.ParamList[0]?.Parameter ?? "")?.[1] ?? "";
  const merged = await fetchMaterial(BINARY);
  merged.applyOverride(LLGLTFMaterialOverride.fromFullMaterialJSON(gltf));
  assertNear([merged.metallicFactor, merged.roughnessFactor, merged.alphaCutoff], [1, 0.25, 0.25]);
});

test("each reads the other's overrides", () => {
  const theirs = new LLGLTFMaterialOverride();
  Object.assign(theirs, {
    baseColor: [1, 0, 0, 0.5],
    roughnessFactor: 0.125,
    alphaMode: 0,
    doubleSided: false,
  });
  theirs.setTexture(1, id("0060"));
  const message = save(
    "message",
    `{'local_id':i7,'sides':[i2],'gltf_json':['${theirs.getFullMaterialJSON()}']}`,
  );
  const patch = /'od':\[(.*)\],'te':\[i2\]/.exec(grid("convert", message, "--to", "compact"))?.[1] ?? "";
  const back = LLGLTFMaterialOverride.fromOverrideLLSDNotation(patch);
  assert.deepEqual(
    [back.baseColor, back.roughnessFactor, back.alphaMode, back.doubleSided, back.textures?.[1]],
    [[1, 0, 0, 0.5], 0.125, 0, false, id("0060")],
  );
});

test("scrim reads the extra parameters and the LLSD that node-metaverse writes", () => {
  const extra = new ExtraParams();
  extra.setMeshData(5, new UUID(MESH));
  extra.setReflectionProbeData(1.5, 12.25, ReflectionProbeFlags.FLAG_BOX_VOLUME);
  extra.setRenderMaterialData([
    Object.assign(new RenderMaterialParam(), { textureIndex: 3, textureUUID: new UUID(BINARY) }),
  ]);
  const { materials, probe } = dump("extra", extra.toBuffer()) as Record<string, unknown>;
  assert.deepEqual([materials, probe], [{ 3: BINARY }, { ambiance: 1.5, clipDistance: 12.25, flags: 1 }]);

  const asset = readFileSync(inFolder(`${BINARY}.material`));
  const envelope = LLSD.parseBinary(asset.subarray(asset.indexOf("\n") + 1));
  for (const bytes of [LLSD.toBinary(envelope), LLSD.toXML(envelope), LLSD.toNotation(envelope, true)])
    assert.deepEqual(dump("material", bytes), dump("material", asset));
});

test("ranges are served as HTTP has them", async () => {
  const url = `${await caps.getCapability("ViewerAsset")}?mesh_id=${MESH.toUpperCase()}`;
  const whole = readFileSync(inFolder(`${MESH}.llmesh`));
  const size = whole.length;
  for (const [range, status, start, end] of [
    ["0-0", 206, 0, 1],
    ["10-4095", 206, 10, size],
    ["10-", 206, 10, size],
    ["-5", 206, size - 5, size],
    [`${size}-`, 416, 0, 0],
    ["5-2", 200, 0, size],
    ["0-1,4-5", 200, 0, size],
    ["-", 200, 0, size],
  ] as const) {
    const reply = await fetch(url, { headers: { Range: `bytes=${range}` } });
    assert.equal(reply.status, status, range);
    assert.deepEqual(Buffer.from(await reply.arrayBuffer()), whole.subarray(start, end));
    if (status === 206) assert.equal(reply.headers.get("Content-Range"), `bytes ${start}-${end - 1}/${size}`);
  }
});

test("bad requests are refused", async () => {
  const assets = await caps.getCapability("ViewerAsset");
  const status = async (url: string, body?: string) =>
    (await fetch(url, { method: body ? "POST" : "GET", body })).status;
  assert.equal(await status(`${assets}/`), 400);
  assert.equal(await status(`${assets}/?mesh_id=../manifest.json`), 400);
  assert.equal(await status(`${assets}/?texture_id=${MESH}`), 404);
  assert.equal(await status(new URL("/manifest.json", seed).href), 404);
  assert.equal(await status(new URL(`/cap/${MESH}?mesh_id=${MESH}`, seed).href), 404);
  assert.equal(await status(seed), 405);
  assert.equal(await status(seed, "<llsd><map/></llsd>"), 400);
  assert.equal(await status(seed, `<llsd>${"<array>".repeat(300)}`), 400);
});
