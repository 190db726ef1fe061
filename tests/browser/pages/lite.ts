// Draws a job with the stock Babylon Lite loader.
import * as lite from "@babylonjs/lite";

import { BACKGROUND, LIGHT, prepare } from "../job.js";

globalThis.draw = async (job) => {
  const { bytes, options, heard } = await prepare(job);
  lite.enableErrorDecoding();
  const engine = await lite.createEngine(document.querySelector("canvas") as HTMLCanvasElement);
  const scene = lite.createSceneContext(engine);
  const container = await lite.loadUsd(engine, bytes, { ...options, runtimeBaseUrl: job.runtime });
  lite.addToScene(scene, container);
  for (const group of container.animationGroups ?? [])
    if (job.time !== undefined) lite.goToFrame(group, job.time, engine);

  const { alpha, beta, radius, fov, target } = job.view;
  const camera = lite.createArcRotateCamera(alpha, beta, radius, {
    x: target[0],
    y: target[1],
    z: target[2],
  });
  scene.camera = Object.assign(camera, { fov, nearPlane: radius / 10, farPlane: radius * 10 });
  scene.clearColor = { r: BACKGROUND, g: BACKGROUND, b: BACKGROUND, a: 1 };
  lite.addToScene(scene, lite.createHemisphericLight([0, 1, 0], 0.5));
  lite.addToScene(scene, lite.createDirectionalLight(LIGHT, 2));
  if (job.environment) {
    await lite.loadHdrEnvironment(scene, job.environment, {
      faceSize: 16,
      skipSkybox: true,
      skipGround: true,
    });
  }
  await lite.registerScene(scene);
  await lite.startEngine(engine);
  lite.stopEngine(engine);
  await lite.waitForGpuIdle(engine);
  return { ...container.diagnostics, ...heard };
};
