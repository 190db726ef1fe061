// Takes a stage to a grid's assets and back, and compares what Babylon.js draws of the two.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { basename, dirname, join } from "node:path";

import type { Browser } from "playwright-core";

import { type Host, listFiles } from "./host.js";
import type { Job, Outcome } from "./job.js";
import type { Picture } from "./picture.js";

/** A pixel differs if a channel does by more than `levels` of 255, and only `share` of the drawn ones may. */
export const TOLERANCE = { levels: 8, share: 0.005 };

const SIZE = 480;

export interface Comparison {
  pictures: [Picture, Picture];
  /** Pixels that are not background in either. */
  drawn: number;
  /** Of those, the share that differ, and the mean of their largest differences. */
  share: number;
  mean: number;
}

function scrim(...words: string[]): void {
  const { status, stderr } = spawnSync("build/scrim", ["grid", ...words], { encoding: "utf8" });
  assert.equal(status, 0, stderr);
}

/** Returns the package that it makes under `folder`. */
export function roundTrip(file: string, folder: string): string {
  const back = join(folder, "back", "back.usdz");
  scrim("export", file, "-o", join(folder, "grid"), "--texture-size", "2048");
  scrim("import", join(folder, "grid"), "-o", back, "--strict");
  return back;
}

function measure(a: Picture, b: Picture): Comparison {
  const gap = (p: number[], q: number[]) => Math.max(...p.map((value, i) => Math.abs(value - (q[i] ?? 0))));
  const background = a.rgb(0, 0);
  let [drawn, differing, sum] = [0, 0, 0];
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const [p, q] = [a.rgb(x, y), b.rgb(x, y)];
      if (!gap(p, background) && !gap(q, background)) continue;
      drawn++;
      differing += Number(gap(p, q) > TOLERANCE.levels);
      sum += gap(p, q);
    }
  }
  return { pictures: [a, b], drawn, share: differing / drawn, mean: sum / drawn };
}

/** Both are seen from one place, which frames the first. Knowing its bounds saves a drawing. */
export async function compare(
  browser: Browser,
  host: Host,
  first: string,
  second: string,
  known?: Outcome["bounds"],
): Promise<Comparison> {
  const view: Job["view"] = { alpha: -1.75, beta: 1.4, radius: 1, fov: 0.5, target: [0, 0, 0] };
  const draw = (file: string) => {
    const [folder, root] = [`/${Buffer.from(dirname(file)).toString("hex")}/`, basename(file)];
    host.addFolder(folder, dirname(file));
    const sidecars = listFiles(dirname(file)).filter((name) => name !== root);
    return host.draw(browser, "babylon", { folder, root, sidecars, runtime: "/runtime/", view }, SIZE, SIZE);
  };
  const bounds = known ?? (await draw(first)).bounds;
  assert.ok(bounds);
  Object.assign(view, { target: bounds.centre, radius: 3.6 * bounds.radius });
  return measure((await draw(first)).picture, (await draw(second)).picture);
}
