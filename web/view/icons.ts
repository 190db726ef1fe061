// Outlines on a grid of 16.
export const ICONS = {
  add: "M8 3v10M3 8h10",
  camera: "M2 4.5h8v7H2zM10 7l4-2v6l-4-2",
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  folder: "M2 4h4l1.5 1.5H14V13H2z",
  frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  group: "M4 2.5V12h9.5M4 12l5-5",
  help: "M5.5 5.5a2.5 2.5 0 1 1 3.6 2.2C8.3 8.2 8 8.7 8 10M8 12.8v.2",
  light: "M6 11.5c0-2-2-2.5-2-5a4 4 0 0 1 8 0c0 2.5-2 3-2 5zM6.5 14h3",
  material: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M5 8a3 3 0 0 1 3-3",
  move: "M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2",
  open: "M6 4l4 4-4 4",
  other: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  pause: "M5.5 3v10M10.5 3v10",
  play: "M4.5 2.5v11l9-5.5z",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  remove: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  rename: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  rotate: "M13 8a5 5 0 1 1-1.8-3.8M11.5 1.5v3h-3",
  scale: "M2.5 8.5h5v5h-5zM7.5 8.5l6-6M9.5 2.5h4v4",
  shape: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
  split: "M2 3h12v10H2zM8 3v10",
  step: "M3.5 3v10l7-5zM13 3v10",
  stop: "M3.5 3.5h9v9h-9z",
  undo: "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  upload: "M8 10.5v-8M4.5 6L8 2.5 11.5 6M3 13.5h10",
};

export type Icon = keyof typeof ICONS;

export function iconOfType(type: string): Icon {
  if (type === "Camera") return "camera";
  if (type.includes("Light")) return "light";
  if (type === "Scope") return "folder";
  if (/^(Xform|SkelRoot|)$/.test(type)) return "group";
  if (/^(Material|Shader|NodeGraph)$/.test(type)) return "material";
  return /Mesh|Cube|Sphere|Cylinder|Capsule|Cone|Plane|Curves|Point|Patch/.test(type) ? "shape" : "other";
}
