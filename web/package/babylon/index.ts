// scrim-usd/babylon
import { RegisterAnimatable } from "@babylonjs/core/Animations/animatable.pure.js";
import { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { _RegisterUSDLoaderDependencies } from "@babylonjs/loaders/USD/usdFileLoader.pure.js";
import { materializeCommandBuffers } from "@babylonjs/loaders/USD/usdSceneMaterializer.js";

import { extract } from "../extract.js";
import { nodeRecords, primPaths } from "../prims.js";
import type { BinaryInput, ExtractOptions, Findings, PrimPaths, Timings } from "../types.js";
import { addCamera } from "./cameras.js";
import { addLight, admitLights } from "./lights.js";

export { SceneApplier } from "../../stage/babylon/applier.js";

export interface LoadUsdOptions extends ExtractOptions {
  /** With false, nothing shows until `container.addAllToScene()`. The default is true. */
  addToScene?: boolean;
  /** Whether to make the stage's cameras. None becomes the active one. The default is true. */
  cameras?: boolean;
  /** Whether to make the stage's lights. The default is true. */
  lights?: boolean;
}

export interface LoadedUsd extends Findings, PrimPaths<Node> {
  /** All that the load made. `container.dispose()` releases it. */
  container: AssetContainer;
  timings: Timings & { materializeMs: number };
  /** The image file of each dome or rectangle light that has one, by the light's path. */
  lightImages: Map<string, Uint8Array>;
}

/** The stock loader lists its root, then a node for each record. */
function nodesById(commands: ArrayBuffer, { transformNodes }: AssetContainer): Map<number, TransformNode> {
  return new Map(nodeRecords(commands).map(({ id }, i) => [id, transformNodes[i + 1] as TransformNode]));
}

/** Babylon.js puts a key at frame 0 before tracks that start below 0, out of order, when a group starts. */
function mendEarlyTracks({ animationGroups }: AssetContainer): void {
  for (const group of animationGroups.filter(({ from }) => from < 0)) {
    group.onAnimationGroupPlayObservable.add(() => {
      for (const { animation } of group.targetedAnimations) {
        const keys = animation.getKeys();
        if (keys[0] && keys[1] && keys[1].frame < keys[0].frame) keys.shift();
      }
    });
  }
}

/** Loads a USDA, USDC or USDZ file with the stock Babylon.js loader, and adds what that cannot carry. */
export async function loadUsdIntoSceneAsync(
  scene: Scene,
  source: BinaryInput,
  options: LoadUsdOptions = {},
): Promise<LoadedUsd> {
  const { addToScene = true, cameras = true, lights = true, signal } = options;
  const { commands, data, ...findings } = await extract(source, options);
  const { description } = findings;
  options.onProgress?.({ phase: "materializing", message: "Creating Babylon.js objects..." });
  const check = () => {
    signal?.throwIfAborted();
    if (scene.isDisposed) throw new Error("The scene was disposed while a USD file was loading into it");
  };
  check();

  const start = performance.now();
  _RegisterUSDLoaderDependencies();
  RegisterAnimatable();
  const { container } = await materializeCommandBuffers(scene, commands, data, false, signal);
  try {
    if (!(container instanceof AssetContainer))
      throw new Error("@babylonjs/core is installed more than once");
    check();
    const nodes = nodesById(commands, container);
    const lightImages = new Map<string, Uint8Array>();
    for (const camera of cameras ? description.cameras : []) {
      addCamera(container, camera, nodes.get(camera.node ?? -1), description.metersPerUnit);
    }
    for (const light of description.lights) {
      if (lights) addLight(container, light, nodes.get(light.node ?? -1));
      const image = light.textureData;
      if (image) lightImages.set(light.path, new Uint8Array(data, image.offset, image.length));
    }
    admitLights(container);
    mendEarlyTracks(container);
    if (addToScene) container.addAllToScene();
    const timings = { ...findings.timings, materializeMs: performance.now() - start };
    return { ...findings, ...primPaths<Node>(nodes, description), container, timings, lightImages };
  } catch (error) {
    container.dispose();
    throw error;
  }
}
