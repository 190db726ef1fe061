// Playing, pausing and stepping the server's one simulation, and plots of its ports.
import type { Client } from "../stage/client.js";
import { fill, h, iconButton, merged, note, select, setAttributes } from "./dom.js";
import type { SimReport } from "./methods.js";
import { Plot } from "./plot.js";
import { diagnosticCard } from "./report.js";
import type { Workbench } from "./workbench.js";

const POLL_MS = 100;
const EVENTS_SHOWN = 20;

export class Simulation {
  readonly element: HTMLElement;
  private readonly controls = h("div", { class: "buttons" });
  private readonly clock = h("output", { "aria-label": "Simulated time", "aria-live": "off" });
  private readonly chooser = h("div", { class: "value" });
  private readonly figures = h("div");
  private readonly log = h("div");
  private readonly plots = new Map<string, Plot>();
  private doc: number | null = null;
  private ports: string[] = [];
  /** What the controls and the log were last drawn from. They stay put while only time passes. */
  private drawn = { controls: "", log: "" };
  private timer?: number;

  constructor(private readonly bench: Workbench) {
    this.element = h("div", { class: "sheet" }, this.controls, this.chooser, this.figures, this.log);
    bench.on(["document"], this.follow);
  }

  /** Finds what is being simulated, whichever tab started it, and shows that document's mount. */
  private readonly follow = merged(async () => {
    const { client, previews } = this.bench;
    if (!client) return;
    const running = (await client.call("sim.describe", {})).state !== "stopped";
    const doc = running ? (await client.call("world.describe", {})).doc : null;
    this.ports = running ? (await client.call("sim.ports", {})).ports : [];
    if (doc !== null && doc !== this.doc) this.plotSomething();
    this.doc = doc;
    for (const preview of previews) await preview.showMount(preview.stage.doc === doc);
    const choices = this.ports.map((port) => [port, port] as const);
    const plot = (port: string) => {
      this.plot(port);
      return this.follow();
    };
    fill(this.chooser, running && select("Plot a port", [["", "Plot a port…"], ...choices], "", plot));
    await this.poll();
  });

  private readonly poll = merged(async () => {
    const { client } = this.bench;
    clearTimeout(this.timer);
    if (!client) return;
    const [report] = await Promise.all([
      client.call("sim.describe", {}),
      ...[...this.plots].map((entry) => this.sample(client, ...entry)),
    ]);
    this.drawControls(client, report);
    this.drawLog(report);
    if (report.state === "playing") this.timer = window.setTimeout(() => void this.poll(), POLL_MS);
  });

  private async sample(client: Client, port: string, plot: Plot): Promise<void> {
    // The run may just have ended, or an edit removed the port.
    const sample = await client.call("sim.get", { port }).catch(() => null);
    if (sample && sample.value !== null) plot.add(sample.time, sample.value);
  }

  private plot(port: string): void {
    if (!port || this.plots.has(port)) return;
    const plot = new Plot(port, () => {
      this.unplot(port);
    });
    this.plots.set(port, plot);
    this.figures.append(plot.element);
  }

  private unplot(port: string): void {
    this.plots.get(port)?.element.remove();
    this.plots.delete(port);
  }

  /** A run starts with the plots of the last that still apply, or else with the likeliest port. */
  private plotSomething(): void {
    for (const port of this.plots.keys()) if (!this.ports.includes(port)) this.unplot(port);
    if (!this.plots.size)
      this.plot(this.ports.find((port) => /[.:]speed$/.test(port)) ?? this.ports[0] ?? "");
  }

  private drawControls(client: Client, { state, time }: SimReport): void {
    this.clock.value = state === "stopped" ? "Stopped" : `${time.toFixed(2)} s`;
    const doc = this.bench.focused?.stage.doc ?? 0;
    const playing = state === "playing" && doc === this.doc;
    const key = [state, doc, this.doc].join();
    const call = (method: "sim.play" | "sim.step" | "sim.pause" | "sim.stop") => async () => {
      await (this.bench.client ?? client).call(
        method,
        method === "sim.play" || method === "sim.step" ? { doc } : {},
      );
      await this.follow();
    };
    if (key === this.drawn.controls) return;
    this.drawn.controls = key;
    const toggle = playing
      ? iconButton("pause", "Pause the simulation", call("sim.pause"))
      : iconButton("play", "Run the simulation", call("sim.play"));
    setAttributes(toggle, { class: "primary", "data-key": "run" });
    fill(
      this.controls,
      toggle,
      iconButton("step", "Run one tick", call("sim.step")),
      iconButton("stop", "Stop and put bodies back", call("sim.stop"), { disabled: state === "stopped" }),
      this.clock,
    );
  }

  private drawLog({ state, failure, diagnostics, events }: SimReport): void {
    const preview = this.bench.focused;
    const recent = events.slice(-EVENTS_SHOWN).reverse();
    const key = JSON.stringify([state, failure, diagnostics, recent]);
    if (!preview || key === this.drawn.log) return;
    this.drawn.log = key;
    fill(
      this.log,
      state === "stopped" &&
        note("Runs the stage's bodies, wires and programs. The document does not change."),
      failure && h("p", { class: "card error" }, failure),
      ...diagnostics.map((diagnostic) => diagnosticCard(preview, diagnostic)),
      recent.length > 0 && h("h3", {}, "Events"),
      ...recent.map(({ time, prim, name, text }) =>
        h(
          "div",
          { class: "card" },
          h("p", {}, [name, text].filter(Boolean).join(": ")),
          h("small", {}, `${time.toFixed(2)} s · ${prim}`),
        ),
      ),
    );
  }
}
