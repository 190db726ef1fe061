// scrim-usd/lite
import {
  type EngineContext,
  type SceneNode,
  type UsdAssetContainer,
  loadUsd as loadWithLite,
} from "@babylonjs/lite";

import type { Description } from "../../description.js";
import { extract } from "../extract.js";
import { NO_NODE, nodeRecords, primPaths } from "../prims.js";
import type { BinaryInput, ExtractOptions, PrimPaths, Warning } from "../types.js";
import { handOver } from "./handover.js";

export { disposeUsd } from "@babylonjs/lite";

export interface LoadUsdOptions extends ExtractOptions {
  /** Lite's name for `fileName`. */
  rootFileName?: string;
}

export interface UsdContainer extends UsdAssetContainer, PrimPaths<SceneNode> {
  description: Description;
  warnings: Warning[];
}

/** Lite links a node's child nodes first, in the order of their records. */
function nodesById(commands: ArrayBuffer, root: SceneNode): Map<number, SceneNode> {
  const nodes = new Map([[NO_NODE, root]]);
  const linked = new Map<number, number>();
  for (const { id, parent } of nodeRecords(commands)) {
    const position = linked.get(parent) ?? 0;
    linked.set(parent, position + 1);
    const node = nodes.get(parent)?.children[position];
    if (node) nodes.set(id, node);
  }
  return nodes;
}

async function download(url: string | URL, { signal, onProgress }: LoadUsdOptions): Promise<File> {
  onProgress?.({ phase: "fetching", message: `Fetching ${String(url)}...` });
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`Cannot fetch ${String(url)}: HTTP status ${response.status}`);
  const { protocol, pathname } = new URL(response.url);
  const name = protocol.startsWith("http") ? decodeURIComponent(pathname).replace(/^.*\//s, "") : "";
  return new File([await response.blob()], name || "scene.usd");
}

/** Lite's own `loadUsd`, on scrim. A `source` that is text is the URL of the root layer. */
export async function loadUsd(
  engine: EngineContext,
  source: BinaryInput | string | URL,
  options: LoadUsdOptions = {},
): Promise<UsdContainer> {
  const input =
    typeof source === "string" || source instanceof URL ? await download(source, options) : source;
  const extraction = await extract(input, { ...options, fileName: options.fileName ?? options.rootFileName });
  options.onProgress?.({ phase: "materializing", message: "Creating Lite scene objects..." });
  const container = await handOver(extraction, (runtimeBaseUrl) =>
    loadWithLite(engine, new ArrayBuffer(0), { runtimeBaseUrl, signal: options.signal }),
  );
  const { commands, description, warnings } = extraction;
  const nodes = nodesById(commands, container.entities[0] as SceneNode);
  return Object.assign(container, { description, warnings }, primPaths(nodes, description));
}
