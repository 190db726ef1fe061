// How many pixels the views may draw.

export type Size = [width: number, height: number];

const PER_AXIS = 2048;
const PER_VIEW = 4_194_304;
const PER_FRAME = 8_388_608;

/** Shrinks the sizes that the visible views would like, keeping their shapes, until all budgets are met. */
export function withinBudget(wanted: Size[]): Size[] {
  const alone = wanted.map(([width, height]): Size => {
    const scale = Math.min(1, PER_AXIS / Math.max(width, height), Math.sqrt(PER_VIEW / (width * height)));
    return [width * scale, height * scale];
  });
  const total = alone.reduce((sum, [width, height]) => sum + width * height, 0);
  const whole = (length: number) =>
    Math.max(1, Math.floor(length * Math.min(1, Math.sqrt(PER_FRAME / total))));
  return alone.map(([width, height]) => [whole(width), whole(height)]);
}
