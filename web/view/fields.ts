// Controls for a property's value. Values come and go as USDA literals.
import type { Property } from "../stage/methods.js";
import { type Child, h, select } from "./dom.js";

export type Commit = (literal: string) => Promise<void>;

/** An array that was cut short, or a value of several lines, is only to be read. */
export function isEditable({ value, type }: Property): boolean {
  return !/, \.\.\. \d+ more\]$|\n/.test(value ?? "") && !/^(opaque|group)$/.test(type);
}

/** Enter or leaving it commits, and Escape or a refusal brings back what it held. */
export function textField(label: string, value: string, commit: Commit): HTMLInputElement {
  const input = h("input", {
    type: "text",
    value,
    "aria-label": label,
    "data-key": label,
    spellcheck: "false",
    autocomplete: "off",
  });
  input.onchange = () => {
    if (input.value === input.defaultValue) return;
    input.defaultValue = input.value;
    void commit(input.value).catch((error: unknown) => {
      input.value = input.defaultValue = value;
      throw error;
    });
  };
  input.onkeydown = ({ key }) => {
    if (key === "Escape") input.value = input.defaultValue;
  };
  return input;
}

function toHex(linear: number): string {
  const unit = Math.min(Math.max(linear, 0), 1);
  const encoded = unit <= 0.0031308 ? 12.92 * unit : 1.055 * unit ** (1 / 2.4) - 0.055;
  return Math.round(255 * encoded)
    .toString(16)
    .padStart(2, "0");
}

function fromHex(hex: string): string {
  const unit = parseInt(hex, 16) / 255;
  return String(Number((unit <= 0.04045 ? unit / 12.92 : ((unit + 0.055) / 1.055) ** 2.4).toFixed(4)));
}

function tupleFields({ name, type }: Property, parts: string[], commit: Commit): Child[] {
  const isColor = type.startsWith("color3");
  const write = (numbers: string[]) =>
    commit(type.endsWith("[]") ? `[(${numbers.join(", ")})]` : `(${numbers.join(", ")})`);
  const letters = type.startsWith("color") ? "rgba" : type.startsWith("quat") ? "wxyz" : "xyzw";
  const inputs: HTMLInputElement[] = parts.map((part, i) =>
    textField(`${name} ${letters.charAt(i)}`, part, () => write(inputs.map(({ value }) => value))),
  );
  if (!isColor) return inputs;
  const swatch = h("input", {
    type: "color",
    value: `#${parts.map(Number).map(toHex).join("")}`,
    "aria-label": name,
    "data-key": name,
  });
  swatch.onchange = () => write((swatch.value.match(/\w\w/g) ?? []).map(fromHex));
  return [...inputs, swatch];
}

function unquote(literal: string): string | null {
  return /^"[^"\\]*"$/.test(literal) ? literal.slice(1, -1) : null;
}

/** `allowed` lists a token's values, if its schema does. */
export function valueFields(property: Property, allowed: string[] | undefined, commit: Commit): Child[] {
  const { name, type } = property;
  const value = property.value ?? "";
  if (type === "bool") {
    const box = h("input", {
      type: "checkbox",
      checked: value === "true" || value === "1",
      "aria-label": name,
      "data-key": name,
    });
    box.onchange = () => commit(String(box.checked));
    return [box];
  }
  const parts = /^\[?\(([^()]*)\)\]?$/.exec(value)?.[1]?.split(", ");
  if (parts && (!type.endsWith("[]") || type.startsWith("color")))
    return tupleFields(property, parts, commit);
  const plain = type === "token" || type === "string" ? unquote(value || '""') : null;
  if (plain === null) return [textField(name, value, commit)];
  const quoted = (text: string) => commit(JSON.stringify(text));
  if (!allowed?.length) return [textField(name, plain, quoted)];
  return [
    select(
      name,
      [...new Set([plain, ...allowed])].map((token) => [token, token]),
      plain,
      quoted,
    ),
  ];
}
