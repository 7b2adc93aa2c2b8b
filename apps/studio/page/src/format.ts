export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** To about three figures, with no trailing zeros. */
export const brief = (value: number) =>
  String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export const position = (at: number[]) => `[${at.map((part) => Number(part.toFixed(2))).join(', ')}]`;

export const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** Round numbers from `from` to `to`, at least `gap` apart. */
export function ticks(from: number, to: number, gap: number): number[] {
  if (!(gap > 0 && gap < Infinity)) return [];
  const step = roundStep(gap);
  const first = Math.ceil(from / step - 1e-9);
  const count = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length: Math.max(count, 0) }, (_, index) => Number(((first + index) * step).toPrecision(12)) + 0);
}
