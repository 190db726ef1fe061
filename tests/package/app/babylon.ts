import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Scene } from "@babylonjs/core/scene.js";
import { SceneApplier, loadUsdIntoSceneAsync } from "scrim-usd/babylon";

import { BACKGROUND, type Client, SUN, VIEW, namesOf } from "./client.js";

declare global {
  var babylon: {
    engine: Engine;
    Scene: typeof Scene;
    SceneApplier: typeof SceneApplier;
    loadUsdIntoSceneAsync: typeof loadUsdIntoSceneAsync;
  };
}

export function create(canvas: HTMLCanvasElement): Client {
  const engine = new Engine(canvas, true, { preserveDrawingBuffer: true });
  globalThis.babylon = { engine, Scene, SceneApplier, loadUsdIntoSceneAsync };
  const scene = new Scene(engine);
  scene.clearColor = new Color4(BACKGROUND, BACKGROUND, BACKGROUND, 1);
  const camera = new ArcRotateCamera("camera", VIEW.alpha, VIEW.beta, VIEW.radius, Vector3.Zero(), scene);
  camera.fov = VIEW.fov;
  new HemisphericLight("sky", Vector3.Up(), scene).intensity = 0.5;
  new DirectionalLight("sun", new Vector3(...SUN), scene).intensity = 2;
  return {
    async load(bytes, options) {
      const loaded = await loadUsdIntoSceneAsync(scene, bytes, options);
      const meshes = loaded.container.meshes.filter((mesh) => mesh instanceof Mesh);
      return {
        ...loaded,
        drawn: () =>
          meshes.map((mesh) => ({ path: loaded.pathOf(mesh), instances: mesh.thinInstanceCount || 1 })),
        names: () => namesOf(loaded.description, loaded.nodeAt),
        dispose() {
          loaded.container.dispose();
          return Promise.resolve();
        },
      };
    },
    prepare: () => scene.whenReadyAsync(),
    render() {
      engine.beginFrame();
      scene.render();
      engine.endFrame();
    },
    async finish() {
      await engine.readPixels(0, 0, 1, 1);
    },
  };
}
