// `scrim view`, as a user runs it.
import assert from "node:assert/strict";
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type IncomingMessage, get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, describe, test } from "node:test";

import type { Page } from "playwright-core";

import { launch } from "./chromium.js";
import { FIXTURES } from "./host.js";
import { Picture } from "./picture.js";

const browser = await launch();
const folder = mkdtempSync(join(tmpdir(), "scrim-view-"));
const servers: ChildProcess[] = [];

function write(name: string, prims: string): string {
  writeFileSync(join(folder, name), `#usda 1.0\n${prims}\n`);
  return join(folder, name);
}

const ball = (color: string, radius = 1, x = 0) => `def Sphere "Ball" {
  double radius = ${radius}
  color3f[] primvars:displayColor = [(${color})]
  double3 xformOp:translate = (${x}, 0, 0)
  uniform token[] xformOpOrder = ["xformOp:translate"]
}`;

async function serve(...args: string[]): Promise<{ url: string; server: ChildProcess }> {
  const server = spawn("build/scrim", ["view", ...args, "--no-open"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  servers.push(server);
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
    if (url) return { url, server };
  }
  throw new Error("scrim view printed no address");
}

/** Opens the page and waits until it has drawn or failed. */
async function visit(page: Page, url: string): Promise<Picture> {
  await page.goto(url);
  await page.waitForSelector("body:not([data-state=loading])", { timeout: 180_000 });
  return Picture.of(page);
}

async function status(url: string, path: string, headers = {}): Promise<number | undefined> {
  const [response] = (await once(get(url, { path, headers }), "response")) as [IncomingMessage];
  response.resume();
  return response.statusCode;
}

const page = await browser.newPage({ viewport: { width: 640, height: 400 } });

describe("scrim view", () => {
  after(async () => {
    for (const server of servers) server.kill();
    rmSync(folder, { recursive: true });
    await browser.close();
  });

  test("draws the example with no warning and no network, and turns when dragged", async () => {
    const { url } = await serve("examples/scene/theatre.usda");
    const faults: string[] = [];
    const watched = await browser.newPage({ viewport: { width: 640, height: 400 } });
    watched.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    watched.on("request", (request) => request.url().includes(url) || faults.push(request.url()));
    const curtains = (await visit(watched, url)).extent("r");
    assert.ok(curtains.left < 0.45 && curtains.right > 0.55);
    assert.match(await watched.innerText("header"), /theatre\.usda.*Triangles\s+[\d,]+/s);
    assert.ok(await watched.isHidden("details"));

    await watched.mouse.move(320, 200);
    await watched.mouse.down();
    await watched.mouse.move(520, 200);
    await watched.mouse.up();
    assert.notDeepEqual((await Picture.of(watched)).extent("r"), curtains);
    assert.deepEqual(faults, []);
    await watched.close();
  });

  test("plays an animation and scrubs it, before time code 0 too", async () => {
    const growing = `def Sphere "Ball" {
      double radius.timeSamples = {-100: 1, -50: 0.25, 0: 1}
      color3f[] primvars:displayColor = [(1, 0, 0)]
    }`;
    const { url } = await serve(write("growing.usda", growing));
    const width = ({ left, right }: { left: number; right: number }) => right - left;
    const whole = width((await visit(page, url)).extent("r"));
    await page.getByLabel("Time code").fill("-50");
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    assert.ok(width((await Picture.of(page)).extent("r")) < whole / 3);
    await page.getByRole("button", { name: "Play" }).click();
    await page.waitForFunction(() => document.querySelector("output")?.value !== "-50");
    await page.getByRole("button", { name: "Pause" }).click();
  });

  test("reads the file again on reload, and frames it at any scale and distance", async () => {
    const { url } = await serve(write("ball.usda", ball("1, 0, 0")));
    const usual = (await visit(page, url)).extent("r");
    assert.ok(usual.bottom - usual.top > 0.4 && usual.top > 0 && usual.bottom < 0.99);
    for (const prims of [ball("0, 1, 0", 1e-5), ball("0, 1, 0", 1e7, 1e10)]) {
      write("ball.usda", prims);
      const found = (await visit(page, url)).extent("g");
      for (const side of ["left", "right", "top", "bottom"] as const) {
        assert.ok(Math.abs(found[side] - usual[side]) < 0.02, `${side} is at ${found[side]}`);
      }
    }
    write("ball.usda", "def {");
    await visit(page, url);
    assert.match(await page.innerText("[role=status]"), /ball\.usda:2:5/);
  });

  test("takes stage options", async () => {
    const { url } = await serve(
      `${FIXTURES}/house/house.usda`,
      "--variant",
      "/House/Door:paint=yellow",
      "--no-payloads",
    );
    const picture = await visit(page, url);
    const area = (hue: string) => picture.extent(hue).right > picture.extent(hue).left;
    assert.deepEqual([area("rg"), area("g")], [true, false]);
  });

  test("shows names and warnings as text", async () => {
    const { url } = await serve(write("<i>a.usda", `def "A" (references = @<b>gone.usda@) {}`));
    await visit(page, url);
    assert.equal(await page.innerText("h1"), "<i>a.usda");
    assert.match(await page.innerText("li"), /<b>gone\.usda/);
    assert.match(await page.innerText("[role=status]"), /nothing to draw/);
  });

  test("serves only its own page and scene, only under its own name, and stops cleanly", async () => {
    const { url, server } = await serve(write("secret.usda", ball("1, 1, 1")));
    const { port } = new URL(url);
    assert.equal(await status(url, "/scene"), 200);
    assert.equal(await status(url, "/", { Host: `localhost:${port}` }), 200);
    assert.equal(await status(url, "/scene", { Host: `other.example:${port}` }), 403);
    assert.equal(await status(url, "/scene", { "Sec-Fetch-Site": "cross-site" }), 403);
    for (const path of ["/secret.usda", "/../CMakeCache.txt", "/%2e%2e/scrim"]) {
      assert.equal(await status(url, path), 404);
    }
    const rival = spawnSync("build/scrim", [
      "view",
      join(folder, "secret.usda"),
      "--no-open",
      "--port",
      port,
    ]);
    assert.equal(rival.status, 1);
    assert.match(String(rival.stderr), new RegExp(`port ${port}`));
    server.kill("SIGINT");
    assert.deepEqual(await once(server, "exit"), [0, null]);
  });

  test("refuses a bad file or port, and says how to build a missing page", () => {
    const run = (program: string, ...args: string[]) => {
      const { status, stderr } = spawnSync(program, [...args, "--no-open"], { timeout: 60_000 });
      return `${String(status)} ${String(stderr)}`;
    };
    const file = write("fine.usda", "");
    assert.match(run("build/scrim-view", join(folder, "absent.usda")), /^1 .*absent\.usda/);
    assert.match(run("build/scrim-view", file, "--port", "70000"), /^2 .*--port/);
    copyFileSync("build/scrim-view", join(folder, "scrim-view"));
    assert.match(run(join(folder, "scrim-view"), file), /^1 .*make web/s);
  });
});
