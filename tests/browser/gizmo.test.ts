// The ops for a drag must move a prim as the drag did, whatever its stack of transform ops and its stage's units.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import { openStage } from "../../web/stage/open.js";
import type { Stage } from "../../web/stage/stage.js";
import { type Motion, opsFor } from "../../web/view/transform.js";

const OPS: Record<string, string> = {
  translate: "double3 xformOp:translate = (1, 2, 3)",
  "translate:pivot": "float3 xformOp:translate:pivot = (0, 0, 0)",
  "translate:keyed": "double3 xformOp:translate:keyed.timeSamples = {0: (1, 0, 0), 9: (5, 0, 0)}",
  rotateXYZ: "float3 xformOp:rotateXYZ = (10, 20, 30)",
  rotateZYX: "float3 xformOp:rotateZYX = (10, 20, 30)",
  orient: "quatf xformOp:orient = (0.5, 0.5, -0.5, 0.5)",
  scale: "float3 xformOp:scale = (1, 2, 3)",
  transform: "matrix4d xformOp:transform = ((0, 2, 0, 0), (-2, 0, 0, 0), (0, 0, 2, 0), (1, 2, 3, 1))",
};
const STACKS = [
  "",
  "translate rotateXYZ scale",
  "translate orient",
  "rotateZYX",
  "scale",
  "transform",
  "translate:keyed",
  "translate:pivot rotateXYZ !translate:pivot",
];

function prim(stack: string, inside = ""): string {
  const names = stack.split(" ").filter(Boolean);
  const order = names.map((name) =>
    name.startsWith("!") ? `!invert!xformOp:${name.slice(1)}` : `xformOp:${name}`,
  );
  return `{\n${names.map((name) => OPS[name] ?? "").join("\n")}\nuniform token[] xformOpOrder = ${JSON.stringify(order)}\n${inside}\n}`;
}

async function worldOf({ client }: Stage, path: string): Promise<Matrix> {
  const entity = await client.call("entity.get" as "rpc.discover", { path } as object);
  return Matrix.FromArray((entity as unknown as { world_transform: number[] }).world_transform);
}

const offset = new Vector3(0.5, -0.25, 1);
const axis = new Vector3(0, 0, 1);
const DRAGS: [Motion, (world: Matrix) => Matrix][] = [
  [{ tool: "move", offset }, (world) => world.multiply(Matrix.Translation(offset.x, offset.y, offset.z))],
  [
    { tool: "rotate", axis, angle: 0.7 },
    (world) => world.multiply(Matrix.RotationZ(0.7)).setTranslation(world.getTranslation()),
  ],
  [{ tool: "scale", factors: new Vector3(1, 1.5, 2) }, (world) => Matrix.Scaling(1, 1.5, 2).multiply(world)],
];

for (const [units, mirror] of [
  ["metersPerUnit = 1", 2],
  ['upAxis = "Z"', -2],
] as const) {
  test(`a drag moves, turns and scales each kind of stack, with ${units}`, async () => {
    const children = STACKS.map((stack, i) => `def Xform "S${i}" ${prim(stack)}`).join("\n");
    const parent = prim("translate rotateZYX scale", children).replace(
      OPS.scale ?? "",
      `float3 xformOp:scale = (${mirror}, 2, 2)`,
    );
    const text = `#usda 1.0\n(\n${units}\n)\ndef Xform "P" ${parent}\n`;
    const stage = await openStage(Buffer.from(text), {
      fileName: "a.usda",
      wasmUrl: pathToFileURL("build/stage/scrim-stage.wasm"),
    });
    await stage.setTime(3);
    const subject = { stage, info: await stage.describe(), time: 3, parent: await worldOf(stage, "/P") };
    for (const [i, stack] of STACKS.entries()) {
      const path = `/P/S${i}`;
      for (const [motion, expect] of [...DRAGS, ...DRAGS]) {
        const expected = expect(await worldOf(stage, path)).asArray();
        await stage.apply(await opsFor(motion, { ...subject, path }));
        const errors = [...(await worldOf(stage, path)).asArray()].map((value, at) =>
          Math.abs(value - (expected[at] ?? NaN)),
        );
        assert.ok(
          Math.max(...errors) < 1e-3,
          `${motion.tool} of "${stack}" is off by ${Math.max(...errors)}`,
        );
      }
    }
    stage.dispose();
  });
}
