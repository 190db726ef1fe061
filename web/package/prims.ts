// Ties the nodes that a client has made to the prims that they came from.
import type { Description } from "../description.js";
import type { PrimPaths } from "./types.js";

const HEADER_BYTES = 16;
const NODE_OPCODE = 4;
export const NO_NODE = 0xffffffff;

/** The Node records of a command buffer, in order. scrim writes a parent before its children. */
export function nodeRecords(commands: ArrayBuffer): { id: number; parent: number }[] {
  const view = new DataView(commands);
  const records = [];
  for (let at = HEADER_BYTES; at < view.byteLength; at += 8 + view.getUint32(at + 4, true)) {
    if (view.getUint16(at, true) !== NODE_OPCODE) continue;
    records.push({ id: view.getUint32(at + 8, true), parent: view.getUint32(at + 12, true) });
  }
  return records;
}

export function primPaths<Node extends { parent: unknown }>(
  nodes: ReadonlyMap<number, Node>,
  { nodePaths = [] }: Description,
): PrimPaths<Node> {
  const paths = new Map<unknown, string>();
  const byPath = new Map<string, Node>();
  for (const [id, node] of nodes) {
    const path = nodePaths[id];
    if (!path) continue;
    paths.set(node, path);
    if (!byPath.has(path)) byPath.set(path, node);
  }
  return {
    pathOf(node) {
      let at = node as Node | null | undefined;
      while (at && !paths.has(at)) at = at.parent as typeof at;
      return paths.get(at);
    },
    nodeAt: (path) => byPath.get(path),
  };
}
