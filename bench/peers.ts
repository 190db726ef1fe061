// Times scrim's wasm in Chromium, beside three.js's USDLoader, the tinyusdz package and the native command.
// usage: peers.js [--runs N] FILE...    Each file must stand alone.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import { LOOPBACK_ONLY, findChromium } from "../tests/browser/chromium.js";
import { Host, WASM, WORKER } from "../tests/browser/host.js";
import { median, printRow, whole } from "./figures.js";
import type { Job, Load } from "./peers/page.js";

/** What a page downloads for each, the worker first. */
const LOADERS = {
  scrim: [`build/web/${WORKER}`, `build/web/${WASM}`],
  "three.js": ["build/bench/peers/three.js"],
  tinyusdz: ["build/bench/peers/tinyusdz.js", "node_modules/tinyusdz/tinyusdz.wasm"],
} as const;
type Loader = keyof typeof LOADERS;
const NAMES = Object.keys(LOADERS) as Loader[];

const QUIET = ["--disable-background-networking", "--disable-component-update", "--no-first-run"];
const WARM_UPS = 2;
const MOST_MS = 120_000;

/**
 * In a new browser, so that neither files nor compiled code are cached. Playwright is left out, as it holds each
 * new worker while it attaches.
 */
async function visit(script: string, file: string, count: number): Promise<Load[]> {
  const job: Job = { worker: `/${basename(script)}`, fileName: basename(file), count };
  const profile = mkdtempSync(join(tmpdir(), "scrim-"));
  const flags = ["--headless", "--no-sandbox", "--enable-logging=stderr", `--user-data-dir=${profile}`];
  const url = `${host.origin}/page.html#${encodeURIComponent(JSON.stringify(job))}`;
  const browser = spawn(findChromium(), [...flags, ...QUIET, LOOPBACK_ONLY, url], { timeout: MOST_MS });
  const closed = once(browser, "close");
  try {
    for await (const line of createInterface(browser.stderr)) {
      const loads = /loads=(.*);/.exec(line)?.[1];
      if (loads) return JSON.parse(loads) as Load[];
    }
    return [{ ms: MOST_MS }];
  } finally {
    browser.kill();
    browser.stderr.resume();
    await closed;
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
}

/** On one thread, by the command's own clock. */
function native(file: string): number {
  const folder = mkdtempSync(join(process.platform === "linux" ? "/dev/shm" : tmpdir(), "scrim-"));
  try {
    const said = execFileSync("build/scrim", ["extract", file, "-o", folder, "--threads", "1"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    return Number(/in ([\d.]+) ms$/m.exec(said.toString())?.[1]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function race(file: string): Promise<void> {
  const bytes = readFileSync(file);
  host.add("/scene", bytes);
  const cold: Record<Loader, Load[]> = { scrim: [], "three.js": [], tinyusdz: [] };
  for (let run = 0; run < runs; run++)
    for (const name of NAMES) cold[name].push(...(await visit(LOADERS[name][0], file, 1)));
  const triangles = cold.scrim[0]?.triangles;
  if (triangles === undefined) throw new Error(`scrim cannot load ${file}`);
  const [ours = NaN, ...theirs] = NAMES.map((name) =>
    cold[name].every((load) => load.triangles === triangles)
      ? median(cold[name].map(({ ms }) => ms))
      : Infinity,
  );
  const warm = median((await visit(WORKER, file, WARM_UPS + runs)).slice(WARM_UPS).map(({ ms }) => ms));
  const own = median(Array.from({ length: WARM_UPS + runs }, () => native(file)).slice(WARM_UPS));
  const figures = [bytes.length / 1e6, ours, ...theirs, Math.min(...theirs) / ours, warm, own, warm / own];
  printRow([basename(file), ...figures.map((figure) => (figure === Infinity ? "-" : figure.toFixed(1)))]);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" } },
});
if (!positionals.length) throw new Error('Name some files, as in: make bench-peers BENCH_FLAGS="chair.usdz"');
const runs = whole(values.runs);
const host = await new Host().listen();
try {
  host.add("/page.html", '<!doctype html><script type="module" src="page.js"></script>');
  host.addFolder("/", "build/bench/peers");
  host.addFolder("/", "build/web");
  for (const name of NAMES) {
    const files = LOADERS[name].map((path) => [`/${basename(path)}`, readFileSync(path)] as const);
    for (const [route, bytes] of files) host.add(route, bytes);
    console.log(
      `${name}: ${files.reduce((sum, [, bytes]) => sum + gzipSync(bytes).length, 0)} bytes gzipped`,
    );
  }
  host.add("/scene", "");
  const idle: number[] = [];
  while (idle.length < runs) idle.push(...(await visit("empty.js", "", 1)).map(({ ms }) => ms));
  const version =
    /\w+ [\d.]+/.exec(execFileSync(findChromium(), ["--version"], { stdio: "pipe" }).toString())?.[0] ??
    "Chromium";
  console.log(`\nMilliseconds in ${version}; medians of ${runs}.`);
  console.log(`A worker that does nothing answers in ${median(idle).toFixed(1)}.`);
  console.log("A dash is a load that failed, or gave another number of triangles than scrim.\n");
  const head = ["File", "MB", ...NAMES, "Times as fast", "scrim, warm", "Native", "Warm over native"];
  printRow(head);
  printRow(head.map(() => "---"));
  for (const file of positionals) await race(file);
} finally {
  host.stop();
}
