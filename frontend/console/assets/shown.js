// The shown rating, which is the rating less two deviations unless it is held.
/** @import {Leaf, RatingValues} from './types.js' */
import {points, quiet} from './parts.js';

/**
 * Says why it is held, if it is.
 * @param {RatingValues} values
 */
export function hold({rating, deviation, shown}) {
  const offset = shown - (rating - 2 * deviation);
  return Math.abs(offset) >= 1 && (offset > 0 ? 'no win lowers it' : 'no loss raises it');
}

/** @type {(change: {before: RatingValues, after: RatingValues}) => Leaf[]} What a result did to it. */
export const shownPoints = ({before, after}) => [hold(after) && quiet('held, '), points(before.shown, after.shown)];
