// Times scrim's wasm in Chromium, beside three.js's USDLoader, the tinyusdz package and the native command.
// usage: peers.js [--runs N] FILE...    Each file must stand alone.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import type { WorkerResponse } from "@babylonjs/loaders/USD/usdWorkerMessages.js";

import { launch } from "../tests/browser/chromium.js";
import { Host, WASM, WORKER } from "../tests/browser/host.js";
import { median, printRow, whole } from "./figures.js";

/** What a page downloads for each, the worker first. */
const LOADERS = {
  scrim: [`build/web/${WORKER}`, `build/web/${WASM}`],
  "three.js": ["build/bench/peers/three.js"],
  tinyusdz: ["build/bench/peers/tinyusdz.js", "node_modules/tinyusdz/tinyusdz.wasm"],
};
type Loader = keyof typeof LOADERS;
const NAMES = Object.keys(LOADERS) as Loader[];

const WARM_UPS = 2;
const MOST_MS = 60_000;

/** A failed load has no triangles. */
interface Load {
  ms: number;
  triangles?: number;
}

/** Runs in the page. The first load is timed from `new Worker`, with the file's bytes already at hand. */
async function load(job: { worker: string; fileName: string; count: number; mostMs: number }) {
  const file = await (await fetch("/scene")).arrayBuffer();
  const loads: Load[] = [];
  let worker: Worker | undefined;
  while (loads.length < job.count) {
    const bytes = new Uint8Array(file.slice(0));
    const start = performance.now();
    const working = (worker ??= new Worker(job.worker, { type: "module" }));
    const triangles = await new Promise<number | undefined>((resolve) => {
      working.onmessage = ({ data }: MessageEvent<WorkerResponse>) => {
        if (data.type === "result") resolve(data.statistics.triangles);
        if (data.type === "error") resolve(undefined);
      };
      setTimeout(resolve, job.mostMs);
      const asset = { bytes, fileName: job.fileName };
      working.postMessage({ type: "extract", requestId: loads.length, asset }, [bytes.buffer]);
    });
    loads.push({ ms: performance.now() - start, triangles });
  }
  return loads;
}

/** Each page has a context of its own, so nothing is cached: neither files nor compiled code. */
async function visit(loader: Loader, file: string, count: number): Promise<Load[]> {
  const page = await browser.newPage();
  try {
    await page.goto(`${host.origin}/blank.html`);
    await page.waitForTimeout(200); // for the new process to finish starting
    const worker = `/${basename(LOADERS[loader][0] ?? "")}`;
    return await page.evaluate(load, { worker, fileName: basename(file), count, mostMs: MOST_MS });
  } finally {
    await page.close();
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
    for (const name of NAMES) cold[name].push(...(await visit(name, file, 1)));
  const triangles = cold.scrim[0]?.triangles;
  if (triangles === undefined) throw new Error(`scrim cannot load ${file}`);
  const [ours = NaN, ...theirs] = NAMES.map((name) =>
    cold[name].every((load) => load.triangles === triangles)
      ? median(cold[name].map(({ ms }) => ms))
      : Infinity,
  );
  const warm = median((await visit("scrim", file, WARM_UPS + runs)).slice(WARM_UPS).map(({ ms }) => ms));
  const own = median(Array.from({ length: runs }, () => native(file)));
  const figures = [bytes.length / 1e6, ours, ...theirs, Math.min(...theirs) / ours, warm, own, warm / own];
  printRow([basename(file), ...figures.map((figure) => (figure === Infinity ? "-" : figure.toFixed(1)))]);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" } },
});
if (!positionals.length) throw new Error('Name some files, as in: make bench-peers BENCH_FLAGS="chair.usdz"');
const runs = whole(values.runs);
const [browser, host] = await Promise.all([launch(), new Host().listen()]);
try {
  host.add("/blank.html", "<!doctype html>");
  host.addFolder("/", "build/web");
  for (const name of NAMES) {
    const files = LOADERS[name].map((path) => [`/${basename(path)}`, readFileSync(path)] as const);
    for (const [route, bytes] of files) host.add(route, bytes);
    console.log(
      `${name}: ${files.reduce((sum, [, bytes]) => sum + gzipSync(bytes).length, 0)} bytes gzipped`,
    );
  }
  console.log(`\nMilliseconds in Chromium ${browser.version()}; medians of ${runs}.`);
  console.log("A dash is a load that failed, or gave another number of triangles than scrim.\n");
  const head = ["File", "MB", ...NAMES, "Times as fast", "scrim, warm", "Native", "Warm over native"];
  printRow(head);
  printRow(head.map(() => "---"));
  for (const file of positionals) await race(file);
} finally {
  host.stop();
  await browser.close();
}
