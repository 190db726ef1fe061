import * as lite from "@babylonjs/lite";
import { disposeUsd, loadUsd } from "scrim-usd/lite";

import { BACKGROUND, type Client, SUN, VIEW, namesOf } from "./client.js";

function meshesUnder(node: lite.SceneNode): lite.Mesh[] {
  return "material" in node ? [node as lite.Mesh] : node.children.flatMap(meshesUnder);
}

export async function create(canvas: HTMLCanvasElement): Promise<Client> {
  lite.enableErrorDecoding();
  const engine = await lite.createEngine(canvas);
  const camera = lite.createArcRotateCamera(VIEW.alpha, VIEW.beta, VIEW.radius, { x: 0, y: 0, z: 0 });
  camera.fov = VIEW.fov;
  let scene: lite.SceneContext | undefined;
  return {
    async load(bytes, options) {
      const container = await loadUsd(engine, bytes, options);
      const own = (scene = lite.createSceneContext(engine));
      own.camera = camera;
      own.clearColor = { r: BACKGROUND, g: BACKGROUND, b: BACKGROUND, a: 1 };
      lite.addToScene(own, lite.createHemisphericLight([0, 1, 0], 0.5));
      lite.addToScene(own, lite.createDirectionalLight(SUN, 2));
      lite.addToScene(own, container);
      const meshes = meshesUnder(container.entities[0] as lite.SceneNode);
      return {
        ...container.diagnostics,
        drawn: () =>
          meshes.map((mesh) => ({ path: container.pathOf(mesh), instances: mesh.thinInstances?.count ?? 1 })),
        names: () => namesOf(container.description, container.nodeAt),
        async dispose() {
          lite.removeFromScene(own, container);
          disposeUsd(container);
          lite.disposeScene(own);
          await lite.waitForGpuIdle(engine);
        },
      };
    },
    async prepare() {
      if (scene) await lite.registerScene(scene);
    },
    render() {
      lite.renderFrame(engine, 16);
    },
    finish: () => lite.waitForGpuIdle(engine),
  };
}
