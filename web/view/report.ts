// The stage at a glance: its warnings, missing assets, counts and timings.
import type { Problems } from "../stage/stage.js";
import type { Diagnostic } from "../stage/methods.js";
import { facts, fill, h, merged, note } from "./dom.js";
import { nameOf } from "./paths.js";
import type { Preview } from "./preview.js";
import { primLink } from "./variants.js";
import type { Workbench } from "./workbench.js";

const MOST_LISTED = 200;

export function diagnosticCard(
  preview: Preview,
  { severity, file, line, path, message, mend }: Diagnostic,
): HTMLElement {
  const place = file && nameOf(file) + (line ? `:${line}` : "");
  return h(
    "div",
    { class: `card ${severity}` },
    h("p", {}, message),
    mend && h("small", {}, mend),
    place && h("small", { title: file }, place),
    path && primLink(preview, path),
  );
}

function formatted(numbers: object, format: (value: number) => string): Record<string, string> {
  const title = (name: string) =>
    name.charAt(0).toUpperCase() + name.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return Object.fromEntries(
    Object.entries(numbers).map(([name, value]) => [title(name), format(value as number)]),
  );
}

/** `badge` is given the number of problems, whether or not the panel can be seen. */
export function reportPanel(bench: Workbench, badge: (count: number) => void): HTMLElement {
  const element = h("div", { class: "sheet" });
  let problems: Problems = { diagnostics: [], missingAssets: [], failure: null };
  const redraw = bench.draws(element, [], (preview) => {
    const { info, picture, timings, document } = preview;
    const { diagnostics, missingAssets, failure } = problems;
    const faults = [failure, document.warning, picture.dome.fault, ...picture.warnings].filter(
      (fault) => fault !== null,
    );
    fill(
      element,
      ...faults.map((fault) => h("p", { class: "card error" }, fault)),
      missingAssets.length > 0 && h("h3", {}, "Missing assets"),
      ...missingAssets.slice(0, MOST_LISTED).map((path) => h("p", { class: "card warning" }, path)),
      h("h3", {}, "Warnings"),
      !diagnostics.length && note("None."),
      ...diagnostics.slice(0, MOST_LISTED).map((diagnostic) => diagnosticCard(preview, diagnostic)),
      diagnostics.length > MOST_LISTED &&
        note(`And ${(diagnostics.length - MOST_LISTED).toLocaleString()} more.`),
      h("h3", {}, "Stage"),
      facts({
        "Default prim": info?.default_prim,
        "Up axis": info?.up_axis,
        "Metres per unit": String(info?.meters_per_unit),
        Prims: info?.prim_count.toLocaleString(),
        ...formatted(picture.applier.statistics, (count) => count.toLocaleString()),
      }),
      h("h3", {}, "Timings"),
      facts(formatted(timings, (ms) => `${ms.toFixed(1)} ms`)),
    );
    return Promise.resolve();
  });
  const read = merged(async () => {
    if (!bench.focused) return;
    problems = await bench.focused.stage.problems();
    badge(Math.max(problems.diagnostics.length, problems.missingAssets.length) + (problems.failure ? 1 : 0));
    await redraw();
  });
  bench.on(["stage"], read);
  return element;
}
