// One port's recent values, as a line.
import { type Action, h, iconButton, svg } from "./dom.js";

const SECONDS_SHOWN = 30;

const brief = (value: number) => String(Number(value.toPrecision(4)));

export class Plot {
  readonly element: HTMLElement;
  private samples: { time: number; value: number }[] = [];
  private readonly line = svg("polyline");
  private readonly latest = h("b");
  private readonly span = h("small");

  constructor(port: string, remove: Action) {
    const chart = svg(
      "svg",
      { viewBox: "0 -2 100 104", preserveAspectRatio: "none", "aria-hidden": true },
      this.line,
    );
    const caption = h(
      "figcaption",
      {},
      h("span", { title: port }, port.split("/").at(-1)),
      this.latest,
      iconButton("close", `Stop plotting ${port}`, remove),
    );
    this.element = h("figure", { class: "plot", "aria-label": port }, caption, chart, this.span);
  }

  /** A time before the last one is a new run. */
  add(time: number, value: number): void {
    const last = this.samples.at(-1)?.time ?? -Infinity;
    if (time === last) return;
    this.samples = time < last ? [] : this.samples.filter((sample) => sample.time >= time - SECONDS_SHOWN);
    this.samples.push({ time, value });
    const values = this.samples.map((sample) => sample.value);
    const [low, high, start] = [Math.min(...values), Math.max(...values), this.samples[0]?.time ?? time];
    const share = (part: number, whole: number) => (whole ? (100 * part) / whole : 50).toFixed(2);
    const points = this.samples.map(
      (sample) => `${share(sample.time - start, time - start)},${share(high - sample.value, high - low)}`,
    );
    this.line.setAttribute("points", points.join(" "));
    this.latest.textContent = brief(value);
    this.span.textContent = `${brief(low)} to ${brief(high)}, from ${start.toFixed(1)} s to ${time.toFixed(1)} s`;
  }
}
