// `scrim mcp`, through the official SDK's client.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

import { type Members, SCRIM, SUITE, Server, addPrim, cleanUp, makeFolder, usda } from "./support.js";

/** Where tests/conformance/mcp_assembly.py finds it. */
const ASSEMBLY = "build/serve/assembly";

const clients: Client[] = [];

async function startAgent(cwd: string, ...args: string[]) {
  const client = new Client({ name: "test", version: "1" });
  clients.push(client);
  await client.connect(new StdioClientTransport({ command: SCRIM, args: ["mcp", ...args], cwd }));
  const call = async (name: string, args: Members = {}) =>
    (await client.callTool({ name, arguments: args })) as CallToolResult;
  const use = async (name: string, args: Members = {}): Promise<Members> => {
    const { isError, content, structuredContent = {} } = await call(name, args);
    const text = content[0]?.type === "text" ? content[0].text : "";
    if (isError) throw new Error(text);
    assert.deepEqual(JSON.parse(text), structuredContent);
    return structuredContent;
  };
  return { client, call, use };
}

const set = (path: string, name: string, type_name: string, value: string) => ({
  op: "SetAttribute",
  path,
  name,
  type_name,
  value,
});
const rigid = (path: string) => ({ op: "SetApiSchemas", path, schemas: ["PhysicsRigidBodyAPI"] });

describe("scrim mcp", SUITE, () => {
  after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await cleanUp();
  });

  test("an agent builds a rover from parts, with calls that fit the tools' schemas", async () => {
    const folder = makeFolder();
    const agent = await startAgent(folder);
    const { tools } = await agent.client.listTools();
    const validator = new AjvJsonSchemaValidator();
    const fits = (name: string, args: Members) => {
      const tool = tools.find((each) => each.name === name);
      assert.ok(tool, name);
      return validator.getValidator(tool.inputSchema as Members)(args).valid;
    };
    const use = (name: string, args: Members) => {
      assert.ok(fits(name, args), name);
      return agent.use(name, args);
    };
    const build = async (path: string, ops: Members[]) => {
      const { doc } = await use("document_create", {});
      await use("document_save", { doc, path });
      await use("document_apply", { doc, layer: "@root@", ops });
      await use("document_save", { doc });
      return doc;
    };
    for (const { name } of tools) assert.match(name, /^[a-z_]{1,64}$/);
    assert.ok(!tools.some(({ name }) => /subscribe|viewport/.test(name)));
    assert.ok(!fits("document_apply", { doc: 1, layer: "@root@", ops: [{ op: "AddPrim" }] }));

    await build("wheel.usda", [
      addPrim("Wheel", "Cylinder"),
      set("/Wheel", "radius", "double", "0.4"),
      set("/Wheel", "height", "double", "0.2"),
      rigid("/Wheel"),
    ]);
    const wheels = [
      [1, 0.7],
      [1, -0.7],
      [-1, 0.7],
      [-1, -0.7],
    ].map(([x, z], i) => ({
      op: "AttachComponent",
      host_path: "/Rover",
      name: `Wheel${i}`,
      asset: "@wheel.usda@</Wheel>",
      placement: [x, -0.5, z],
      joint: "revolute",
      axis: "Z",
    }));
    const doc = await build("rover.usda", [
      addPrim("Rover", "Xform"),
      rigid("/Rover"),
      { op: "SetTranslate", path: "/Rover", value: [0, 0.9, 0] },
      { ...addPrim("Body"), parent_path: "/Rover" },
      set("/Rover/Body", "size", "double", "1"),
      ...wheels,
    ]);
    assert.equal((await use("document_check", { doc })).errors, 0);
    assert.equal((await use("attribute_get", { doc, path: "/Rover/Wheel3", name: "radius" })).value, 0.4);
    await use("world_mount", { doc });
    assert.match(JSON.stringify(await use("entity_list", {})), /Wheel3_Joint/);
    rmSync(ASSEMBLY, { recursive: true, force: true });
    cpSync(folder, ASSEMBLY, { recursive: true });
  });

  test("a refused call is the tool's error, and an unknown tool the protocol's", async () => {
    const { client, use } = await startAgent(makeFolder());
    await assert.rejects(use("document_open", { path: "none.usda" }), /^Error: not-found: .*none\.usda/);
    await assert.rejects(use("document_open"), /^Error: parameters: .*path/);
    await assert.rejects(use("document_subscribe"), { code: -32602 });
    await assert.rejects(client.listPrompts(), { code: -32601 });
    assert.deepEqual((await use("document.list")).documents, []);
    await client.ping();
  });

  test("with --root, it opens and writes only what the editor of that folder would", async () => {
    const outside = makeFolder({ "b.usda": usda("") });
    const folder = makeFolder({ "a.usda": usda(""), ".git/config": "kept", "linked/b.usda": usda("") });
    symlinkSync(outside, join(folder, "linked/.lunco"));
    const { use } = await startAgent(outside, "--root", folder);
    const { doc, file } = await use("document_open", { path: "a.usda" });
    assert.equal(file, join(folder, "a.usda"));
    const save = (path: string) => use("document_save", { doc, path, overwrite: true });
    await assert.rejects(save(".git/config"), /hidden files and folders are not written/);
    await assert.rejects(save(join(outside, "b.usda")), /outside the project's folder/);
    await assert.rejects(use("twin_open", { folder: outside }), /outside the project's folder/);
    await assert.rejects(use("document_open", { path: "linked/b.usda" }), /\.lunco: a link/);
    assert.equal((await save("copy.usda")).file, join(folder, "copy.usda"));
    assert.equal(readFileSync(join(folder, ".git/config"), "utf8"), "kept");
    assert.deepEqual(readdirSync(outside), ["b.usda"]);
  });

  test("it agrees on a version, answers no notification, and outlasts a broken line", () => {
    const hello = (protocolVersion: string) =>
      JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion } });
    const input = [
      hello("2024-11-05"),
      `{"jsonrpc": "2.0", "method": "notifications/initialized"}`,
      "{",
      hello("1999"),
    ].join("\r\n");
    const { stdout, status } = spawnSync(SCRIM, ["mcp"], { input, encoding: "utf8" });
    assert.match(stdout, /^.*"2024-11-05".*\n.*-32700.*\n.*"2025-11-25".*\n$/);
    assert.equal(status, 0);
  });

  test("attached, it edits the editor's documents and sees through the latest tab", async () => {
    const folder = makeFolder({ "a.usda": usda("") });
    const server = await Server.start(["serve", folder]);
    const { client, call, use } = await startAgent(makeFolder(), "--attach", folder);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.deepEqual(
      names.filter((name) => /viewport|workspace/.test(name)),
      ["viewport_inspect", "viewport_show", "viewport_screenshot"],
    );
    await assert.rejects(use("viewport_inspect"), /no browser tab/);
    await assert.rejects(use("document_open", { path: "../a.usda" }), /outside the project's folder/);

    const [older, tab] = await Promise.all([server.connect(), server.connect()]);
    for (const each of [older, tab]) await each.call("viewport.attach");
    const { doc } = await use("document_open", { path: "a.usda" });
    await use("document_apply", { doc, layer: "@root@", ops: [addPrim("ByAgent")] });

    const png = Buffer.alloc(300_000, "picture").toString("base64");
    const shot = call("viewport_screenshot", { frame: "/ByAgent" });
    const { request, ...question } = await tab.next("viewport.asked");
    assert.deepEqual(question, { method: "screenshot", params: { frame: "/ByAgent" } });
    assert.match(await tab.text(await tab.open("a.usda")), /ByAgent/);
    await assert.rejects(older.call("viewport.answer", { request, result: "{}" }), /no one awaits/);
    await tab.call("viewport.answer", { request, result: JSON.stringify({ view: 3, png }) });
    assert.deepEqual((await shot).content, [
      { type: "text", text: `{"view":3}` },
      { type: "image", mimeType: "image/png", data: png },
    ]);

    tab.events.once("viewport.asked", () => {
      tab.socket.close();
    });
    await assert.rejects(use("viewport_inspect"), /closed before it answered/);
    older.events.once("viewport.asked", (asked: Members) => {
      void older.call("viewport.answer", { request: asked.request, error: "nothing is open" });
    });
    await assert.rejects(use("viewport_show", { doc }), /nothing is open/);

    await server.stop();
    await assert.rejects(use("document_list"), /has stopped/);
    await assert.rejects(use("document_list"), /no editor is running/);
    const again = await Server.start(["serve", folder]);
    assert.equal((await use("document_open", { path: "a.usda" })).recovered, true);
    const byAddress = await startAgent(folder, "--attach", again.url.href);
    assert.equal((await byAddress.use("server_describe")).folder, folder);
  });
});
