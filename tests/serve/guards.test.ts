// What `scrim serve` and `scrim view` refuse.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { type IncomingMessage, type RequestOptions, request } from "node:http";
import { basename, join } from "node:path";
import { after, describe, test } from "node:test";

import { zipSync } from "fflate";

import { SCRIM, SUITE, Server, addPrim, cleanUp, makeFolder, until, usda } from "./support.js";

const SECRET = `#usda 1.0\n(\n  defaultPrim = "S"\n)\ndef "S" {\n  def Cube "Hidden" {}\n}\n`;
const outside = makeFolder({ "secret.usda": SECRET });
const secret = join(outside, "secret.usda");
const beside = `../${basename(outside)}`;
const folder = makeFolder({
  "a.usda": usda(`def Cube "A" {}`),
  "part.usda": SECRET,
  "twin.toml": `name = "t"\n`,
  ".git/config": "",
  "linked/b.usda": usda(""),
});
symlinkSync(secret, join(folder, "link.usda"));
symlinkSync(outside, join(folder, "out"));
symlinkSync(join(outside, "new.usda"), join(folder, "dangling.usda"));
symlinkSync(".git", join(folder, "git"));
symlinkSync(outside, join(folder, "linked/.lunco"));

const server = await Server.start(["serve", folder, "--limit", "message-bytes=64K"]);
const peer = await server.connect();
const { port } = server.url;

async function get(path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
  const [response] = (await once(request(server.url, { path, ...options }).end(), "response")) as [
    IncomingMessage,
  ];
  return response.resume();
}

const status = async (path: string, headers = {}) => (await get(path, { headers })).statusCode;

function assertOutsideUntouched() {
  assert.deepEqual(readdirSync(outside), ["secret.usda"]);
  assert.equal(readFileSync(secret, "utf8"), SECRET);
}

describe("the server's guards", SUITE, () => {
  after(cleanUp);

  test("it listens on loopback, with a token that only its user can read", () => {
    assert.match(server.url.href, /^http:\/\/127\.0\.0\.1:\d+\/#token=[0-9a-f]{32}$/);
    assert.equal(statSync(join(folder, ".lunco/server")).mode & 0o777, 0o600);
  });

  test("with --host, it listens on that address alone, and answers to that name", async () => {
    const own = await Server.start(["serve", makeFolder(), "--host", "127.0.0.2"]);
    assert.equal(own.url.hostname, "127.0.0.2");
    const editor = await own.connect({ origin: own.url.origin });
    assert.equal((await editor.call("server.describe")).mode, "editor");
    await assert.rejects(own.connect({ headers: { Host: `127.0.0.3:${own.url.port}` } }), /403/);
    await assert.rejects(own.connect({}, "?token="), /403/);
    // The first server has this port on 127.0.0.1, which one that listened everywhere could not share.
    const beside = await Server.start(["serve", makeFolder(), "--host", "127.0.0.2", "--port", port]);
    assert.equal(beside.url.host, `127.0.0.2:${port}`);
  });

  test("a socket needs the token", async () => {
    const { token } = server;
    for (const query of [
      "",
      "?token=",
      `?token=${"0".repeat(32)}`,
      `?token=${token.slice(0, -1)}`,
      `?token=${token}0`,
    ]) {
      await assert.rejects(server.connect({}, query), /403/, query);
      assert.equal(await status(`/session${query}`), 403);
    }
    assert.equal(await status(`/session?token=${token}`), 204);
  });

  test("a foreign Origin or Host is refused, even with the token", async () => {
    for (const origin of [
      "http://other.example",
      "null",
      `http://127.0.0.1:${port}.example`,
      "http://127.0.0.1:1",
    ])
      await assert.rejects(server.connect({ origin }), /403/, origin);
    for (const Host of [`other.example:${port}`, "127.0.0.1.example", "192.0.2.1"]) {
      await assert.rejects(server.connect({ headers: { Host }, origin: `http://${Host}` }), /403/, Host);
      assert.equal(await status("/", { Host }), 403);
    }
    assert.equal(await status("/page.js", { "Sec-Fetch-Site": "cross-site" }), 403);
    assert.equal(await status("/", { "Sec-Fetch-Site": "cross-site" }), 200);
    (await server.connect({ origin: server.url.origin })).socket.close();
    (await server.connect({ headers: { Host: "localhost:9" }, origin: "http://localhost:9" })).socket.close();
  });

  test("HTTP gives the page under a policy, and nothing else", async () => {
    const { headers } = await get("/page.js");
    assert.equal(headers["content-type"], "text/javascript");
    assert.match(String(headers["content-security-policy"]), /default-src 'self'.*frame-ancestors 'none'/);
    for (const path of [
      "/a.usda",
      "/notes.txt",
      "/in/deep.js",
      "/in%2fdeep.js",
      `/${beside}/secret.usda`,
      "/.lunco/server",
    ])
      assert.equal(await status(path), 404, path);
    assert.equal((await get("/page.js", { method: "PUT" })).statusCode, 405);
  });

  test("nothing outside the folder opens, and the answer does not tell whether it exists", async () => {
    const paths = [
      secret,
      `${beside}/secret.usda`,
      `${beside}/none.usda`,
      "link.usda",
      "dangling.usda",
      "out/secret.usda",
      `none/../${beside}/secret.usda`,
    ];
    for (const path of paths)
      for (const method of ["document.open", "document.request"])
        await assert.rejects(peer.call(method, { path }), /refused: .*outside the project's folder/, path);
    await peer.call("twin.open", { folder: "." });
    await peer.open("twin://t/a.usda");
    for (const path of ["twin://t/link.usda", `twin://t/${beside}/secret.usda`, `file://${secret}`])
      await assert.rejects(peer.open(path), path);
    for (const name of [outside, "..", "out"])
      await assert.rejects(peer.call("twin.open", { folder: name }), /outside the project's folder/);
    assert.doesNotMatch(JSON.stringify(await peer.call("file.list")), /secret|link\.usda|dangling|config/);
    assert.equal(await peer.open(join(folder, "a.usda")), await peer.open("linked/../a.usda"));
  });

  test("nothing is written outside the folder, or to hidden files", async () => {
    const { doc } = await peer.call("document.create");
    const paths = [
      secret,
      `${beside}/new.usda`,
      "link.usda",
      "dangling.usda",
      "out/new.usda",
      "out/more/new.usda",
      `new/../${beside}/new.usda`,
      ".git/config",
      "git/new.usda",
      ".lunco/server",
    ];
    for (const path of paths) {
      await assert.rejects(peer.call("document.save", { doc, path, overwrite: true }), /refused/, path);
      await assert.rejects(
        peer.call("file.upload", { path, data: "AA==", overwrite: true }),
        /refused/,
        path,
      );
    }
    await assert.rejects(peer.call("document.save", { doc, path: "twin://t/out/new.usda" }));
    await assert.rejects(peer.open("linked/b.usda"), /\.lunco: a link/);

    mkdirSync(join(folder, "swapped"));
    await peer.call("document.save", { doc, path: "swapped/secret.usda" });
    rmSync(join(folder, "swapped"), { recursive: true });
    symlinkSync(outside, join(folder, "swapped"));
    await assert.rejects(
      peer.call("document.save", { doc, overwrite: true }),
      /outside the project's folder/,
    );
    assertOutsideUntouched();
    assert.deepEqual(readdirSync(join(folder, ".git")), ["config"]);
  });

  test("the server's own files never follow a link", async () => {
    const home = makeFolder({ "a.usda": SECRET, ".lunco/other": "" });
    for (const name of ["server", "workspace.json"]) symlinkSync("../a.usda", join(home, ".lunco", name));
    const own = await (await Server.start(["serve", home])).connect();
    await assert.rejects(own.call("workspace.set", { version: 1, state: "" }), /is a link/);
    assert.equal(readFileSync(join(home, "a.usda"), "utf8"), SECRET);
  });

  test("with a Twin above it as the root, it reads there but keeps the runtime layer in its own folder", async () => {
    const parent = makeFolder({
      "twin.toml": `name = "t"\n`,
      "part.usda": SECRET,
      "scenes/a.usda": usda(""),
    });
    const args = ["serve", join(parent, "scenes"), "--root", parent];
    const first = await Server.start(args);
    const editor = await first.connect();
    const doc = await editor.open("a.usda");
    await editor.apply(doc, [{ ...addPrim("B"), reference: "twin://t/part.usda" }], { layer: "@runtime@" });
    await editor.call("document.save", { doc });
    await editor.call("document.close", { doc });
    await first.stop("SIGKILL");
    assert.deepEqual(readdirSync(parent), ["part.usda", "scenes", "twin.toml"]);
    const again = await (await Server.start(args)).connect();
    assert.match(await again.text(await again.open("a.usda"), "@composed@"), /"B".*"Hidden"/s);
  });

  test("references, sublayers and exports reach nothing outside", async () => {
    const doc = await peer.open("a.usda");
    for (const path of [secret, `${beside}/secret.usda`, "link.usda", "out/secret.usda", "part.usda"]) {
      const text = `#usda 1.0\n(subLayers = [@${path}@])\ndef "R" (references = @${path}@) {}\ndef "P" (payload = @${path}@) {}\n`;
      await peer.apply(doc, [{ op: "ReplaceSource", text }]);
      const reached = (await peer.text(doc, "@composed@")).match(/Hidden/g)?.length ?? 0;
      assert.equal(reached, path === "part.usda" ? 3 : 0, path);
      await peer.apply(doc, [{ op: "ReplaceSource", text: usda(`def "T" {\n  asset file = @${path}@\n}`) }]);
      const { data } = await peer.call<{ data: string }>("document.export", { doc, format: "usdz" });
      assert.equal(Buffer.from(data, "base64").includes("Hidden"), path === "part.usda", path);
    }
  });

  test("a message past the limit is refused, whole or in frames, and the socket goes on", async () => {
    for (const frames of [1, 4]) {
      for (let i = 1; i <= frames; i++) peer.socket.send(" ".repeat(80_000 / frames), { fin: i === frames });
      assert.match(JSON.stringify(await peer.next("reply null")), /too long.*"limit"/);
    }
    peer.socket.send(" ".repeat(80_000), { fin: false });
    assert.match(JSON.stringify(await peer.next("reply null")), /too long/, "before the message has ended");
    peer.socket.send(`{"jsonrpc": "2.0", "id": 0, "method": "rpc.discover"}`);
    peer.socket.send(`{"jsonrpc": "2.0", "id": 0, `, { fin: false });
    peer.socket.send(`"method": "server.describe"}`);
    assert.match(JSON.stringify(await peer.next("reply 0")), /"max_message_bytes":65536/);
  });

  test("the 65th client is refused until another leaves", async () => {
    const own = await Server.start(["serve", makeFolder()]);
    assert.notEqual(own.token, server.token);
    const peers = await Promise.all(Array.from({ length: 64 }, () => own.connect()));
    await Promise.all(peers.map((each) => each.call("server.describe")));
    await assert.rejects(own.connect(), /503/);
    peers[0]?.socket.terminate();
    await until(() => own.connect().then(Boolean, () => false));
  });

  test("the viewer shows its one file with its stage options, and writes nothing", async () => {
    const sets = `def "A" (variantSets = "v") {\n variantSet "v" = {\n "x" {\n def Cube "X" {}\n }\n "y" {\n def Cube "Y" {}\n }\n }\n}`;
    const home = makeFolder({ "a.usda": usda(sets), "b.usda": usda("") });
    const viewer = await (
      await Server.start(["view", join(home, "a.usda"), "--variant", "/A:v=y"])
    ).connect();
    const { mode, file } = await viewer.call<{ mode: string; file: string }>("server.describe");
    assert.equal(mode, "viewer");
    const doc = await viewer.open(file);
    await viewer.call("world.mount", { doc });
    await viewer.call("patch.subscribe");
    assert.ok(Buffer.concat(viewer.patches).includes("/A/Y"));
    await viewer.apply(doc, [addPrim("B")], { layer: "@runtime@" });
    for (const refused of [
      () => viewer.open(join(home, "b.usda")),
      () => viewer.apply(doc, [addPrim("C")]),
      () => viewer.apply(doc, [{ ...addPrim("C"), reference: secret }], { layer: "@view@" }),
      () => viewer.call("document.create"),
      () => viewer.call("document.save", { doc }),
      () => viewer.call("file.upload", { path: "c", data: "" }),
      () => viewer.call("workspace.set", { version: 1, state: "" }),
    ])
      await assert.rejects(refused, /only shows its file/);
    assert.deepEqual((await viewer.call("file.list")).files, []);
    assert.deepEqual(readdirSync(home), ["a.usda", "b.usda"]);
  });

  test("the viewer shows a package's member, and follows the package", async () => {
    const file = join(makeFolder(), "a.usdz");
    const pack = (name: string) => {
      const members = {
        "a.usda": usda(`def Cube "First" {}`),
        "in/b.usda": usda(`def "B" (references = @./c.usda@</C>) {}`),
        "in/c.usda": usda(`def "C" {\n def Cube "${name}" {}\n}`),
      };
      const entries = Object.entries(members).map(([path, text]) => [path, Buffer.from(text)] as const);
      writeFileSync(file, zipSync(Object.fromEntries(entries)));
    };
    pack("Old");
    const viewer = await (await Server.start(["view", `${file}[in/b.usda]`])).connect();
    const about = await viewer.call<{ name: string; file: string }>("server.describe");
    assert.equal(about.name, "a.usdz[in/b.usda]");
    const doc = await viewer.open(about.file);
    await viewer.apply(doc, [addPrim("Added")], { layer: "@runtime@" });
    const prims = async () =>
      (await viewer.call<{ prims: { path: string }[] }>("prim.list", { doc })).prims.map(({ path }) => path);
    assert.deepEqual(await prims(), ["/B", "/B/Old", "/Added"]);
    pack("Newer");
    await viewer.call("document.poll");
    assert.deepEqual(await prims(), ["/B", "/B/Newer", "/Added"]);
  });

  test("the viewer draws as --subdivide, --purpose and --time say", async () => {
    const file = join(
      makeFolder({
        "a.usda": usda(`def Mesh "Quad" {
          int[] faceVertexCounts = [4]
          int[] faceVertexIndices = [0, 1, 2, 3]
          point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
          uniform token purpose = "guide"
        }`),
      }),
      "a.usda",
    );
    const viewer = await (
      await Server.start(["view", file, "--subdivide", "2", "--purpose", "guide", "--time", "7"])
    ).connect();
    assert.equal((await viewer.call("world.mount", { doc: await viewer.open(file) })).time, 7);
    assert.match(JSON.stringify(await viewer.call("entity.get", { path: "/Quad" })), /"triangles":32\b/);
  });

  test("a server that cannot start says why", () => {
    const cases: [string[], number, RegExp, string?][] = [
      [["serve", join(folder, "none")], 1, /no such folder/],
      [["serve", secret], 1, /no folder/],
      [["serve"], 2, /needs a DIR/],
      [["view", join(folder, "none.usda")], 1, /none\.usda/],
      [["serve", outside, "--port", port], 1, /may be in use/],
      [["serve", outside, "--host", "localhost"], 2, /--host takes an IPv4 address, not "localhost"/],
      [["serve", outside], 2, /SCRIM_TOKEN must be/, "short"],
    ];
    for (const [args, code, message, SCRIM_TOKEN] of cases) {
      const run = spawnSync(SCRIM, args, {
        encoding: "utf8",
        env: { ...process.env, SCRIM_TOKEN },
        timeout: 60_000,
      });
      assert.equal(run.status, code, args.join(" "));
      assert.match(run.stderr, message);
    }
    assertOutsideUntouched();
  });
});
