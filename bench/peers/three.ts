// three.js's USDLoader in a worker.
import { type BufferGeometry, ImageLoader, type Mesh } from "three";
import { USDLoader } from "three/addons/loaders/USDLoader.js";

import { answerWith } from "./answer.js";

// It would decode images through the DOM. The others leave that to the page, so it is spared the work.
ImageLoader.prototype.load = () => ({}) as HTMLImageElement;

answerWith((bytes) => {
  const geometries = new Set<BufferGeometry>();
  new USDLoader().parse(bytes.buffer as ArrayBuffer).traverse((object) => {
    if ("isMesh" in object) geometries.add((object as Mesh).geometry);
  });
  const buffers: ArrayBufferLike[] = [];
  let corners = 0;
  for (const { attributes, index } of geometries) {
    buffers.push(...Object.values(attributes).map(({ array }) => array.buffer));
    if (index) buffers.push(index.array.buffer);
    corners += index?.count ?? attributes.position?.count ?? 0;
  }
  return { buffers, triangles: corners / 3 };
});
