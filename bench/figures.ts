// What the browser benchmarks share.

export function whole(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`"${text}" is not a whole number above 0`);
}

export const median = (times: number[]): number => [...times].sort((a, b) => a - b)[times.length >> 1] ?? NaN;

/** As a row of a Markdown table. */
export function printRow(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}
