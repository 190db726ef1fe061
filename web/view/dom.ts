// Building the page. Names and messages come from files, so strings only ever become text nodes.
import { ICONS, type Icon } from "./icons.js";

export type Child = Node | string | false | null | undefined;

type Attributes = Record<string, string | number | boolean | null | undefined>;

/** `false` and null remove an attribute, except an ARIA one, for which "false" has a meaning. */
export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

export function icon(name: Icon): SVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: ICONS[name] }),
  );
}

/** Work that the user asked for. If it fails, the page's handler of rejections tells them why. */
export type Action = () => unknown;

export function button(label: string, action: Action, attributes: Attributes = {}): HTMLButtonElement {
  const element = h("button", { type: "button", "data-key": label, ...attributes }, label);
  element.onclick = () => void action();
  return element;
}

export function iconButton(
  name: Icon,
  label: string,
  action: Action,
  attributes: Attributes = {},
): HTMLButtonElement {
  const element = button("", action, {
    class: "plain",
    "aria-label": label,
    title: label,
    "data-key": label,
    ...attributes,
  });
  element.append(icon(name));
  return element;
}

export type Choice<T> = readonly [value: T, text: string];

export function select<T extends string>(
  label: string,
  choices: readonly Choice<T>[],
  chosen: T,
  action: (value: T) => unknown,
  key = label,
): HTMLSelectElement {
  const element = h("select", { "aria-label": label, title: label, "data-key": key });
  for (const [value, text] of choices) element.add(new Option(text, value, false, value === chosen));
  element.onchange = () => void action(element.value as T);
  return element;
}

export function spinner(): HTMLElement {
  return h("span", { class: "spinner", "aria-hidden": true });
}

export function note(text: string): HTMLElement {
  return h("p", { class: "note" }, text);
}

export function facts(rows: Record<string, Child>): HTMLElement {
  const given = Object.entries(rows).filter(([, value]) => value);
  return h("dl", {}, ...given.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function keyed(container: Element, key: string | undefined): HTMLElement | null {
  return key === undefined ? null : container.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

/**
 * Replaces an element's children. Focus and open disclosures pass to the new ones with the same `data-key`.
 * While something is half typed, it does nothing.
 */
export function fill(container: Element, ...children: Child[]): void {
  const active = container.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  const typing = active instanceof HTMLInputElement && active.type === "text";
  if (typing && active.value !== active.defaultValue) return;
  const open = [...container.querySelectorAll<HTMLElement>("details[open]")];
  container.replaceChildren(...present(children));
  for (const { dataset } of open) keyed(container, dataset.key)?.setAttribute("open", "");
  const heir = keyed(container, active?.dataset.key);
  heir?.focus({ preventScroll: true });
  if (typing && heir instanceof HTMLInputElement) heir.select();
}

/** Runs `work`, one run at a time. Calls during a run merge into one more, and resolve after that. */
export function merged(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let waiting = false;
  const start = () => {
    waiting = false;
    return work();
  };
  return () => {
    if (!waiting) last = last.then(start, start);
    waiting = true;
    return last;
  };
}

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const url = URL.createObjectURL(new Blob([bytes]));
  h("a", { href: url, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(url);
  }, 60_000);
}
