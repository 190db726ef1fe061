// Draws a job with the stock Babylon.js loader.
import "@babylonjs/core/Animations/animatable.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/USD/usdFileLoader.js";
import type { USDImportDiagnostics } from "@babylonjs/loaders/USD/usdLoadingOptions.js";

import { dress } from "../dress.js";
import { prepare } from "../job.js";

globalThis.draw = async (job) => {
  const { bytes, options, heard } = await prepare(job);
  const scene = new Scene(new Engine(document.querySelector("canvas"), true));
  let diagnostics!: USDImportDiagnostics;
  const container = await LoadAssetContainerAsync(new File([bytes], job.root), scene, {
    pluginOptions: {
      usd: {
        ...options,
        workerUrl: `${job.runtime}babylon-usd-importer.worker.js`,
        onComplete: (found) => (diagnostics = found),
      },
    },
  });
  container.addAllToScene();
  for (const group of job.time === undefined ? [] : container.animationGroups) {
    group.start(true);
    // The mend for negative time codes that docs/motion.md gives.
    for (const { animation } of group.targetedAnimations) {
      const keys = animation.getKeys();
      if (keys[0] && keys[1] && keys[1].frame < keys[0].frame) keys.shift();
    }
    group.pause().goToFrame(job.time ?? 0);
  }

  dress(scene, job);
  await scene.whenReadyAsync();
  scene.render();

  const { min, max } = scene.getWorldExtends();
  const bounds = { centre: Vector3.Center(min, max).asArray(), radius: Vector3.Distance(min, max) / 2 };
  return { ...diagnostics, ...heard, bounds };
};
