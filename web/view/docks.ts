// Panels behind tabs: on either side of the views, or all in one dock below them on a narrow screen.
import { button, h, setAttributes } from "./dom.js";

type Side = "left" | "right";

interface Panel {
  side: Side;
  tab: HTMLElement;
  body: HTMLElement;
  /** Of the panels in a dock, the one chosen last shows. */
  chosen: number;
}

export class Docks {
  readonly left = h("aside", { class: "dock left" });
  readonly right = h("aside", { class: "dock right" });
  private readonly panels = new Map<string, Panel>();
  private readonly narrow = matchMedia("(max-width: 860px)");
  private choices = 0;

  constructor() {
    this.narrow.onchange = this.arrange.bind(this);
  }

  add(side: Side, name: string, content: HTMLElement): void {
    const id = name.toLowerCase();
    const tab = button(
      name,
      () => {
        this.show(name);
      },
      { role: "tab", id: `${id}-tab`, "aria-controls": id },
    );
    this.panels.set(name, {
      side,
      tab,
      body: h("div", { role: "tabpanel", id, "aria-labelledby": tab.id }, content),
      chosen: 0,
    });
    this.arrange();
  }

  show(name: string): void {
    const panel = this.panels.get(name);
    if (panel) panel.chosen = ++this.choices;
    this.mark();
  }

  badge(name: string, count: number): void {
    this.panels
      .get(name)
      ?.tab.replaceChildren(
        name,
        count ? h("span", { class: "badge" }, count > 99 ? "99+" : String(count)) : "",
      );
  }

  private within(side: Side): Panel[] {
    return [...this.panels.values()].filter((panel) => (this.narrow.matches ? "right" : panel.side) === side);
  }

  private arrange(): void {
    for (const side of ["left", "right"] as const) {
      const panels = this.within(side);
      const tabs = h("div", { role: "tablist" }, ...panels.map(({ tab }) => tab));
      tabs.onkeydown = ({ key, target }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        const next =
          step && panels.at((panels.findIndex(({ tab }) => tab === target) + step) % panels.length);
        if (!next) return;
        next.tab.click();
        next.tab.focus();
      };
      this[side].replaceChildren(tabs, ...panels.map(({ body }) => body));
    }
    this.mark();
  }

  private mark(): void {
    for (const panels of [this.within("left"), this.within("right")]) {
      const [shown] = [...panels].sort((a, b) => b.chosen - a.chosen);
      for (const panel of panels) {
        setAttributes(panel.tab, { "aria-selected": panel === shown, tabindex: panel === shown ? 0 : -1 });
        panel.body.hidden = panel !== shown;
      }
    }
  }
}
