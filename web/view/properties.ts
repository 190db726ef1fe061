// The selected prim: its properties, and for each the opinions that its value comes from.
import type { Op, Opinion, PrimInfo, Property } from "../stage/methods.js";
import { addAttribute, setActive } from "./commands.js";
import { button, type Child, facts, fill, h, icon, note } from "./dom.js";
import { isEditable, textField, valueFields } from "./fields.js";
import { iconOfType } from "./icons.js";
import { nameOf } from "./paths.js";
import type { Preview } from "./preview.js";
import { primLink, variantMenus } from "./variants.js";
import type { Workbench } from "./workbench.js";

const SOURCES: Record<string, string> = {
  none: "no value",
  fallback: "schema",
  timeSamples: "keys",
  spline: "spline",
  clips: "clips",
  block: "blocked",
};

function placeOf({ layer, line }: Opinion): string {
  return nameOf(layer) + (line ? `:${line}` : "");
}

function opinionItem(opinion: Opinion): HTMLElement {
  const route = opinion.arcs.map(({ arc }) => arc).join(" › ");
  return h(
    "li",
    { class: opinion.wins ? "wins" : null, title: opinion.layer },
    h("b", {}, placeOf(opinion)),
    opinion.wins && h("em", {}, "wins"),
    h("small", {}, route ? `${opinion.path}, by ${route}` : opinion.path),
    h("code", {}, opinion.says),
  );
}

/** An animated attribute takes a key at the current time, as a default would be hidden. */
function opFor(preview: Preview, path: string, { name, type, source }: Property, literal: string): Op {
  const set = { path, name, type_name: type, value: literal, stage_units: true };
  if (source === "timeSamples")
    return { op: "SetTimeSample", time: preview.time ?? preview.range?.[0] ?? 0, ...set };
  return { op: "SetAttribute", ...set, value: type === "string" ? rawString(literal) : literal };
}

function rawString(literal: string): string {
  try {
    return String(JSON.parse(literal));
  } catch {
    return literal;
  }
}

function targetsField(preview: Preview, path: string, { name, type, targets }: Property): HTMLElement {
  const field = textField(`${name} targets`, targets.join(", "), (text) => {
    const paths = text.split(/[\s,]+/).filter(Boolean);
    const op: Op =
      type === "rel"
        ? { op: "SetRelationship", path, name, targets: paths }
        : { op: "SetConnection", path, name, type_name: type, sources: paths };
    return preview.apply(`Set ${name}`, op);
  });
  return h("label", {}, type === "rel" ? "Targets" : "Connections", field);
}

async function propertyRow(
  preview: Preview,
  path: string,
  property: Property,
  edits: boolean,
): Promise<HTMLElement> {
  const { name, type, value, source = "", targets, opinions } = property;
  const { client, doc } = preview.stage;
  const winner = opinions.find(({ wins }) => wins) ?? opinions[0];
  const origin = [SOURCES[source], winner && placeOf(winner)].filter(Boolean).join(" · ");
  let shown: Child[] = [value && h("code", {}, value)];
  if (edits && type !== "rel" && isEditable(property) && (value ?? !targets.length)) {
    const allowed =
      type === "token"
        ? (await client.call("prim.metadata", { doc, path, name, field: "allowedTokens" })).value
        : null;
    const commit = (literal: string) => preview.apply(`Set ${name}`, opFor(preview, path, property, literal));
    shown = valueFields(property, (allowed ?? undefined) as string[] | undefined, commit);
  }
  const details = h(
    "details",
    { "data-key": `${path}.${name}` },
    h(
      "summary",
      { title: `${type} ${name}`, "data-key": `about ${name}` },
      h("span", {}, name),
      h("small", {}, origin),
    ),
    h(
      "ol",
      { class: "opinions" },
      h(
        "li",
        {},
        h(
          "small",
          {},
          opinions.length ? `${type}, strongest opinion first` : `${type}; no layer has an opinion`,
        ),
      ),
      ...opinions.map(opinionItem),
    ),
    edits &&
      (type === "rel" || targets.length > 0 || /^(inputs|outputs|connectors):/.test(name)) &&
      targetsField(preview, path, property),
  );
  return h(
    "div",
    { class: opinions.length ? "property" : "property fallback" },
    details,
    h("div", { class: "value" }, ...shown),
    ...targets.slice(0, 50).map((target) => primLink(preview, target)),
  );
}

function heading(preview: Preview, prim: PrimInfo, edits: boolean): Child[] {
  const { path, type_name, kind, api_schemas, flags } = prim;
  const active = h("input", {
    type: "checkbox",
    checked: flags.includes("active"),
    "aria-label": "Active",
    "data-key": "active",
  });
  active.onchange = () => setActive(preview, path, active.checked);
  const marks = flags.filter((flag) => flag !== "active" && flag !== "defined");
  return [
    h("h2", {}, icon(iconOfType(type_name)), nameOf(path)),
    facts({
      Path: path,
      Type: type_name,
      Kind: kind,
      Schemas: api_schemas.join(", "),
      Is: marks.join(", ").replaceAll("_", " "),
      Active: edits ? active : !flags.includes("active") && "no",
    }),
    ...variantMenus(preview, prim),
  ];
}

export function propertiesPanel(bench: Workbench): HTMLElement {
  const element = h("div", { class: "sheet" });
  /** Until the user chooses, the editor shows schema defaults for a prim that had nothing else when it was selected. */
  let chosen: boolean | undefined;
  let bare: string | null = null;
  let animated = false;
  const redraw = bench.draws(element, ["selection", "stage"], async (preview) => {
    const { stage, selection: path, time } = preview;
    if (!path) {
      fill(element, note("Click something in the scene or in the tree to see its properties."));
      return;
    }
    const prim = await stage.prim(path);
    if (path !== bare) bare = prim.properties.length ? null : path;
    const fallbacks = chosen ?? (bench.edits && path === bare);
    const { properties } = await stage.client.call("prim.properties", {
      doc: stage.doc,
      path,
      time,
      fallbacks,
    });
    const edits = bench.edits && !prim.flags.includes("in_instance");
    const rows = await Promise.all(properties.map((property) => propertyRow(preview, path, property, edits)));
    animated = properties.some(({ source = "" }) => /timeSamples|spline|clips/.test(source));
    const toggle = () => {
      chosen = !fallbacks;
      return redraw();
    };
    const footer = h(
      "div",
      { class: "buttons" },
      button("Schema defaults", toggle, { "aria-pressed": fallbacks }),
      edits && button("Add attribute", () => addAttribute(preview, path)),
    );
    fill(element, ...heading(preview, prim, edits), h("div", {}, ...rows), footer);
  });
  bench.on(["time"], () => animated && redraw());
  return element;
}
