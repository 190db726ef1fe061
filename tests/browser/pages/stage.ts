// Draws a job with openStage and patches, and leaves all of it for the test to work on.
import "@babylonjs/core/Culling/ray.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { Scene } from "@babylonjs/core/scene.js";

import { SceneApplier } from "../../../web/stage/babylon/applier.js";
import { openStage, type Stage } from "../../../web/stage/index.js";
import { dress } from "../dress.js";
import { type Job, type Outcome, prepare } from "../job.js";

export interface Live {
  scene: Scene;
  applier: SceneApplier;
  stage: Stage;
  /** Opens the job's stage again. */
  open: (signal?: AbortSignal) => Promise<Stage>;
  render: () => Promise<void>;
}

declare global {
  var live: Live;
}

globalThis.draw = async (job: Job) => {
  const { bytes, options } = await prepare(job);
  const query = new URLSearchParams(location.search);
  const scene = new Scene(new Engine(document.querySelector("canvas"), true));
  scene.useRightHandedSystem = query.has("right");
  dress(scene, job);
  const runtime = {
    wasmUrl: `${job.runtime}scrim-stage.wasm`,
    workerUrl: `${job.runtime}scrim-stage.worker.js`,
  };
  const open = (signal?: AbortSignal) =>
    openStage(bytes, { fileName: job.root, files: options.files, signal, ...runtime });
  const stage = await open();
  const applier = new SceneApplier(scene, { lights: query.has("lights"), onWarning: reportError });
  await stage.follow((patch) => {
    applier.apply(patch);
  });
  if (job.time !== undefined) await stage.setTime(job.time);
  const render = async () => {
    await applier.whenReady();
    await scene.whenReadyAsync();
    scene.render();
  };
  globalThis.live = { scene, applier, stage, open, render };
  await render();
  return {} as Outcome;
};
