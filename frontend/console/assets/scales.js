// Places values along a chart's axes, with ticks at round numbers.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} place From 0 at the low end to 100 at the high end.
 * @property {{value: number, label: string}[]} ticks
 */

export const numberSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);
export const shareSteps = [0.05, 0.1, 0.25, 0.5];
export const secondSteps = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

/** @typedef {{steps: number[], format: (value: number) => string, most?: number}} Ruler It has about `most` gaps. */

/** @type {(extent: number, ruler: Ruler) => number} */
const stepFor = (extent, {steps, most = 4}) => steps.find((step) => extent / step <= most) ?? extent / most;

/**
 * A scale from exactly low to high.
 * @param {number} low
 * @param {number} high
 * @param {Ruler} ruler
 * @param {number} [step]
 * @returns {Scale}
 */
export function exact(low, high, ruler, step = stepFor(high - low, ruler)) {
  const slack = 1e-6;
  const ticks = [];
  for (let i = Math.ceil(low / step - slack); i <= high / step + slack; i++) {
    ticks.push({value: i * step, label: ruler.format(i * step || 0)});
  }
  return {place: (value) => Math.round((10_000 * (value - low)) / (high - low)) / 100, ticks};
}

/**
 * A scale that takes in all the values, and ends on ticks.
 * @param {(number | undefined)[]} values At least one must be known.
 * @param {Ruler} ruler
 */
export function around(values, ruler) {
  const known = values.filter((value) => value !== undefined);
  const [least, greatest] = [Math.min(...known), Math.max(...known)];
  const step = stepFor(greatest - least, ruler);
  const low = Math.floor(least / step) * step;
  return exact(low, Math.max(Math.ceil(greatest / step) * step, low + step), ruler, step);
}
