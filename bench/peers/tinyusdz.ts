// The tinyusdz package in a worker, without the three.js objects that its helpers would go on to make.
import start from "tinyusdz/tinyusdz.js";

import { answerWith } from "./answer.js";

const started = start();

answerWith(async (bytes, name) => {
  const scene = new (await started).TinyUSDZLoaderNative();
  if (!scene.loadFromBinary(bytes, name)) throw new Error(scene.error());
  const buffers: ArrayBufferLike[] = [];
  let corners = 0;
  for (let i = 0; i < scene.numMeshes(); i++) {
    const { faceVertexIndices, points, normals, texcoords } = scene.getMesh(i);
    // They are views of its heap, which cannot be handed over.
    for (const view of [faceVertexIndices, points, normals, texcoords])
      if (view) buffers.push(view.slice().buffer);
    corners += faceVertexIndices.length;
  }
  return { buffers, triangles: corners / 3 };
});
