// Many clients, other programs and restarts, on one folder.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import {
  type Members,
  type Peer,
  SUITE,
  Server,
  addPrim,
  cleanUp,
  makeFolder,
  until,
  usda,
} from "./support.js";

const folder = makeFolder({
  "shared.usda": usda(`def Cube "Shared" {\n  custom int count = 0\n}`),
  "busy.usda": usda(""),
  "watched.usda": usda(`def "A" (references = @parts/part.usda@</Part>) {}`),
  "parts/part.usda": usda(`def "Part" {}`),
});
const server = await Server.start(["serve", folder]);

/** A client's own copy of a document, which it brings up to date only when it is told of a change. */
class Replica {
  generation: number | undefined;
  private syncing = Promise.resolve();

  constructor(
    readonly peer: Peer,
    readonly source: number,
    readonly copy: number,
  ) {
    peer.events.on("document.changed", ({ generation }: { generation: number }) => {
      this.syncing = this.syncing.then(() => this.sync(generation));
    });
  }

  private async sync(announced: number) {
    if (announced <= (this.generation ?? -1)) return;
    const { batches, generation } = await this.peer.call<{ batches: Members[]; generation: number }>(
      "document.sync",
      { doc: this.source, generation: this.generation },
    );
    for (const batch of batches) await this.peer.call("document.apply", { doc: this.copy, ...batch });
    this.generation = generation;
  }
}

/** Adds one to a shared count, trying again whenever another client was first. */
async function increment(peer: Peer, doc: number): Promise<void> {
  const where = { path: "/Shared", name: "count" };
  const { value, generation } = await peer.call<{ value: number; generation: number }>("attribute.get", {
    doc,
    ...where,
  });
  const op = { op: "SetAttribute", ...where, type_name: "int", value: String(value + 1) };
  await peer.apply(doc, [op], { parent_gen: generation }).catch((error: unknown) => {
    assert.match(String(error), /stale/);
    return increment(peer, doc);
  });
}

describe("editing together", SUITE, () => {
  after(cleanUp);

  test("16 clients that edit at once converge, and no edit is lost", async () => {
    const ROUNDS = 3;
    const replicas = await Promise.all(
      Array.from({ length: 16 }, async () => {
        const peer = await server.connect();
        const doc = await peer.open("shared.usda");
        const replica = new Replica(peer, doc, (await peer.call<{ doc: number }>("document.create")).doc);
        await peer.call("document.subscribe", { doc });
        return replica;
      }),
    );
    const generations = await Promise.all(
      replicas.map(async ({ peer, source }, client) => {
        const seen = [];
        for (let round = 0; round < ROUNDS; round++) {
          const move = { op: "SetTranslate", path: "/Shared", value: [client, round, 0] };
          seen.push(await peer.apply(source, [addPrim(`P${client}_${round}`), move]));
        }
        await increment(peer, source);
        return seen;
      }),
    );
    assert.equal(new Set(generations.flat()).size, 16 * ROUNDS);
    const judge = await server.connect();
    const { doc, generation } = await judge.call<{ doc: number; generation: number }>("document.open", {
      path: "shared.usda",
    });
    const text = await judge.text(doc);
    assert.equal(text.match(/def Cube "P/g)?.length, 16 * ROUNDS);
    assert.match(text, /count = 16\b/);
    await until(() => replicas.every((replica) => replica.generation === generation));
    for (const { peer, copy } of replicas) assert.equal(await peer.text(copy), text);
    for (const { peer } of replicas) peer.socket.close();
  });

  test("a client that stops reading holds no one up, and its patches merge until it reads again", async () => {
    const [slow, quick] = await Promise.all([server.connect(), server.connect()]);
    const doc = await quick.open("busy.usda");
    const big = {
      op: "SetAttribute",
      path: "/A",
      name: "s",
      type_name: "string",
      value: "x".repeat(2 << 20),
    };
    await quick.apply(doc, [addPrim("A"), big]);
    await slow.call("patch.subscribe", { preview: (await slow.call("preview.open", { doc })).preview });
    slow.socket.pause();
    slow.patches.length = 0;
    const texts = Array.from({ length: 12 }, () => slow.text(doc)); // more than the system's buffers hold
    const EDITS = 200;
    for (let i = 0; i < EDITS; i++) await quick.apply(doc, [addPrim(`B${i}`)]);
    slow.socket.resume();
    for (const text of await Promise.all(texts)) assert.ok(text.includes(big.value));
    await until(() => Buffer.concat(slow.patches).includes(`/B${EDITS - 1}`));
    assert.ok(slow.patches.length < EDITS);

    assert.equal((await quick.call<{ previews: unknown[] }>("preview.list")).previews.length, 1);
    slow.socket.terminate();
    await until(async () => !(await quick.call<{ previews: unknown[] }>("preview.list")).previews.length);
  });

  test("a client that falls too far behind is dropped", async () => {
    const [slow, quick] = await Promise.all([server.connect(), server.connect()]);
    const { doc } = await quick.call<{ doc: number }>("document.create");
    const name = "N".repeat(1 << 19);
    await quick.apply(doc, [addPrim(name)]);
    await slow.call("document.subscribe", { doc });
    slow.socket.pause();
    for (let i = 0; i < 80; i++)
      await quick.apply(doc, [{ op: "SetActive", path: `/${name}`, active: i % 2 === 1 }]);
    slow.socket.resume();
    assert.equal((await once(slow.socket, "close"))[0], 1001);
  });

  test("what another program saves shows up, and never replaces unsaved edits", async () => {
    const peer = await server.connect();
    const doc = await peer.open("watched.usda");
    await peer.call("patch.subscribe", { preview: (await peer.call("preview.open", { doc })).preview });
    const drawn = (path: string) => until(() => Buffer.concat(peer.patches).includes(path));
    writeFileSync(join(folder, "parts/part.usda"), usda(`def "Part" {\n  def Cone "Tip" {}\n}`));
    await drawn("/A/Tip");
    writeFileSync(join(folder, "watched.usda"), usda(`def Sphere "Theirs" {}`));
    await drawn("/Theirs");

    await peer.apply(doc, [addPrim("Mine")]);
    const told = peer.next("documents.changed");
    writeFileSync(join(folder, "watched.usda"), usda(`def Sphere "Later" {}`));
    await told;
    assert.equal((await peer.call("document.describe", { doc })).changed_on_disk, true);
    assert.match(await peer.text(doc), /Mine/);

    writeFileSync(join(folder, "parts/Ünï <b>.PNG"), "12345");
    await peer.next("files.changed");
    const { files } = await peer.call<{ files: { path: string; kind: string }[] }>("file.list");
    assert.deepEqual(
      files.map(({ path, kind }) => `${kind} ${path}`),
      [
        "stage busy.usda",
        "stage parts/part.usda",
        "image parts/Ünï <b>.PNG",
        "stage shared.usda",
        "stage watched.usda",
      ],
    );
  });

  test("a Twin's runtime layer is read back after a restart, so that the next save keeps it", async () => {
    const home = makeFolder({ "twin.toml": "", "a.usda": usda("") });
    for (const name of ["First", "Second"]) {
      const own = await Server.start(["serve", home]);
      const peer = await own.connect();
      const doc = await peer.open("a.usda");
      await peer.apply(doc, [addPrim(name)], { layer: "@runtime@" });
      await peer.call("document.save", { doc });
      await peer.call("document.close", { doc });
      await own.stop("SIGKILL");
      assert.ok(!existsSync(join(home, ".lunco/journal")), "only the runtime file has the layer");
    }
    assert.match(readFileSync(join(home, ".lunco/runtime/a.usda"), "utf8"), /"First".*"Second"/s);
  });

  test("an upload appears whole or not at all", async () => {
    const peer = await server.connect();
    const bytes = randomBytes(300_002);
    const path = "new/deep/a.bin";
    const send = (offset: number, end: number, more: Members = {}) =>
      peer.call("file.upload", {
        path,
        offset,
        data: bytes.subarray(offset, end).toString("base64"),
        ...more,
      });
    await send(0, 100_000, { more: true });
    assert.ok(!existsSync(join(folder, path)));
    await assert.rejects(send(5, 10), /offset/);
    await assert.rejects(peer.call("file.upload", { path, data: "a?cd" }), /not base 64/);
    await send(100_000, 200_001, { more: true });
    assert.deepEqual(await send(200_001, bytes.length), { size: bytes.length });
    await assert.rejects(send(0, 1), /conflict/);
    await send(0, 1, { more: true, overwrite: true });
    peer.socket.close();
    await until(() => readdirSync(join(folder, "new/deep")).length === 1);
    assert.ok(readFileSync(join(folder, path)).equals(bytes));
  });

  for (const signal of ["SIGKILL", "SIGINT"] as const) {
    test(`a restart after ${signal} keeps unsaved edits, their undo steps and the workspace`, async () => {
      const home = makeFolder({ "a.usda": usda("") });
      const env = { SCRIM_TOKEN: "aTokenThatOutlivesTheRun" };
      const first = await Server.start(["serve", home], env);
      let peer = await first.connect();
      const { run } = await peer.call("server.describe");
      assert.deepEqual(await peer.call("workspace.get"), { version: 0, state: null });
      const workspace = { version: 2, state: JSON.stringify({ views: ["é"] }) };
      await peer.call("workspace.set", workspace);
      for (const name of ["Kept", "Undone"]) await peer.apply(await peer.open("a.usda"), [addPrim(name)]);
      await first.stop(signal);
      assert.equal(readFileSync(join(home, "a.usda"), "utf8"), usda(""));

      const second = await Server.start(["serve", home, "--port", first.url.port], env);
      assert.equal(second.url.href, first.url.href);
      peer = await second.connect();
      assert.notEqual((await peer.call("server.describe")).run, run);
      await assert.rejects(peer.call("workspace.set", { version: 1, state: "" }), /conflict/);
      assert.deepEqual(await peer.call("workspace.get"), workspace);
      const doc = await peer.open("a.usda");
      assert.match(await peer.text(doc), /Kept.*Undone/s);
      await peer.call("document.undo", { doc });
      await peer.call("document.save", { doc });
      assert.deepEqual(readFileSync(join(home, "a.usda"), "utf8").match(/Kept|Undone/g), ["Kept"]);
    });
  }
});
