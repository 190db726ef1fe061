// The play button and the time slider.
import { h, icon, iconButton, setAttributes } from "./dom.js";
import type { Preview } from "./preview.js";
import type { Workbench } from "./workbench.js";

export class Timeline {
  private readonly button = iconButton("play", "Play", this.toggle.bind(this));
  private readonly slider = h("input", { type: "range", step: "any", "aria-label": "Time code" });
  private readonly readout = h("output", { "aria-live": "off" });
  readonly element = h(
    "div",
    { class: "bar timeline", role: "group", "aria-label": "Timeline", hidden: true },
    this.button,
    this.slider,
    this.readout,
  );
  /** Each spell of playing is a new object, so that an earlier one knows it has ended. */
  private playing: { preview: Preview } | null = null;

  constructor(private readonly bench: Workbench) {
    bench.on(["stage", "time"], this.show.bind(this));
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.slider.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.slider.valueAsNumber = Math.round(this.slider.valueAsNumber) + step;
      void this.seek(this.slider.valueAsNumber);
    };
  }

  toggle(): void {
    const preview = this.bench.focused;
    this.playing = this.playing || !preview?.range ? null : { preview };
    this.show();
    if (this.playing) void this.play(this.playing);
  }

  private async seek(time: number): Promise<void> {
    this.playing = null;
    await this.bench.focused?.setTime(time);
  }

  /** It keeps to the clock, so a stage that is slow to pose skips frames. */
  private async play(spell: { preview: Preview }): Promise<void> {
    const { preview } = spell;
    try {
      for (let last = performance.now(); ;) {
        await new Promise(requestAnimationFrame);
        if (this.playing !== spell || preview !== this.bench.focused || !preview.range) return;
        const [start, end] = preview.range;
        const now = performance.now();
        const time =
          (preview.time ?? start) + ((now - last) / 1000) * (preview.info?.time_codes_per_second ?? 24);
        last = now;
        await preview.setTime(start + (Math.max(time - start, 0) % (end - start)));
      }
    } finally {
      if (this.playing === spell) this.playing = null;
      this.show();
    }
  }

  private show(): void {
    const range = this.bench.focused?.range;
    this.element.hidden = !range;
    if (!range) return;
    const [start, end] = range;
    const time = this.bench.focused?.time ?? start;
    const label = this.playing ? "Pause" : "Play";
    setAttributes(this.slider, { min: start, max: end });
    this.slider.valueAsNumber = time;
    this.readout.value = `${time.toFixed(end - start < 20 ? 2 : 0)} / ${Number(end.toFixed(2))}`;
    if (this.button.ariaLabel === label) return;
    setAttributes(this.button, { "aria-label": label, title: label });
    this.button.replaceChildren(icon(this.playing ? "pause" : "play"));
  }
}
