// The page's text. Names and messages come from files, so they are never treated as markup.
import type { USDImportDiagnostics } from "@babylonjs/loaders/USD/usdLoadingOptions.js";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  filter = "",
): HTMLElementTagNameMap[Tag] {
  const found = document.querySelector<HTMLElementTagNameMap[Tag]>(tag + filter);
  if (!found) throw new Error(`The page has no ${tag}${filter}`);
  return found;
}

function textElement(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}

export function showName(name: string): void {
  document.title = `${name} · scrim`;
  element("h1").textContent = name;
}

export function showState(state: "loading" | "ready" | "failed", message = ""): void {
  document.body.dataset.state = state;
  element("p", "[role=status]").textContent = message;
}

export function showStatistics({ statistics, timings }: USDImportDiagnostics): void {
  const rows = {
    Meshes: statistics.meshes,
    Shapes: statistics.analyticPrimitives,
    Instances: statistics.instances,
    Triangles: statistics.triangles,
    Materials: statistics.materials,
  };
  const list = element("dl");
  for (const [name, count] of Object.entries(rows)) {
    if (count) list.append(textElement("dt", name), textElement("dd", count.toLocaleString()));
  }
  list.append(textElement("dt", "Extracted in"), textElement("dd", `${timings.totalMs.toFixed(1)} ms`));
}

export function showWarning(message: string): void {
  const list = element("ul");
  list.append(textElement("li", message));
  const count = list.childElementCount;
  element("summary").textContent = count === 1 ? "1 warning" : `${count.toLocaleString()} warnings`;
  Object.assign(element("details"), { hidden: false, open: true });
}
