// The page of `scrim view`: the stock Babylon.js loader, an orbit camera and a studio.
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Scene } from "@babylonjs/core/scene.js";
import { USDFileLoader } from "@babylonjs/loaders/USD/usdFileLoader.js";

import { messageOf } from "../messages.js";
import { createCamera, frame, normalize } from "./framing.js";
import { element, showName, showState, showStatistics, showWarning } from "./panel.js";
import { offerPlayback } from "./playback.js";
import { lightStudio } from "./studio.js";

async function load(scene: Scene): Promise<void> {
  const loader = new USDFileLoader({
    workerUrl: "worker.js",
    onProgress: ({ message }) => {
      showState("loading", message);
    },
    onLog: (_level, message) => {
      showWarning(message);
    },
    onComplete: showStatistics,
  });
  // The worker asks the server for the scene, so there are no bytes to give.
  await loader.loadAsync(scene, new ArrayBuffer(0), "");
}

/** Draws only while something may be moving, so a still picture costs nothing. */
function drawOnInput(scene: Scene): void {
  const engine = scene.getEngine();
  let framesLeft = 0;
  const draw = () => {
    scene.render();
    if (--framesLeft <= 0) engine.stopRenderLoop(draw);
  };
  const wake = () => {
    framesLeft = 3;
    engine.runRenderLoop(draw);
  };
  scene.activeCamera?.onViewMatrixChangedObservable.add(wake);
  engine.onContextRestoredObservable.add(() => {
    scene.executeWhenReady(wake);
  });
  for (const type of ["pointerdown", "wheel", "keydown", "resize"]) addEventListener(type, wake);
  addEventListener("pointermove", ({ buttons }) => {
    if (buttons) wake();
  });
  for (const group of scene.animationGroups) offerPlayback(group, wake);
}

async function main(): Promise<void> {
  showName(await (await fetch("name")).text());
  const engine = new Engine(element("canvas"), true, { useHighPrecisionMatrix: true }, true);
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  scene.clearColor = new Color4(0, 0, 0, 0);
  scene.skipPointerMovePicking = scene.skipPointerDownPicking = scene.skipPointerUpPicking = true;
  await load(scene);

  const meshes = [...scene.meshes];
  const floorY = normalize(scene);
  const camera = createCamera(scene);
  frame(camera, meshes, floorY);
  lightStudio(scene, meshes, floorY);
  addEventListener("resize", () => {
    engine.resize();
  });
  addEventListener("keydown", ({ key }) => {
    if (key === "f") frame(camera, meshes, floorY);
  });

  await scene.whenReadyAsync(true);
  scene.render();
  drawOnInput(scene);
  showState("ready", meshes.length ? "" : "This stage has nothing to draw.");
}

main().catch((error: unknown) => {
  showState("failed", messageOf(error));
});
