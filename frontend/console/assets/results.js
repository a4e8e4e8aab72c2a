// Reads a match's results.
/** @import {Match, Result} from './types.js' */
import {badge} from './parts.js';

/** @type {(match: Match) => Result | undefined} The one that has not been voided. */
export const standingResult = ({results}) => results.findLast(({corrections}) => !corrections.some((one) => one.kind === 'VOID'));

/** @type {(result: Result | undefined, player: string) => import('./types.js').RatingChange | undefined} */
export const changeOf = (result, player) => result?.outcome.players.find((one) => one.player_id === player);

/**
 * A result may name a side, or only its players.
 * @param {Result} result
 * @param {string[]} players
 * @param {string} [side]
 */
export function placeOf({sides}, players, side) {
  return (sides.find((one) => one.name && one.name === side) ?? sides.find((one) => one.players.some(({id}) => players.includes(id))))?.place;
}

/**
 * @param {Result} result
 * @param {number | undefined} place
 */
export function placeBadge({sides}, place) {
  if (place === undefined || sides.length < 2) return null;
  const best = sides.every((one) => one.place >= place);
  if (sides.length > 2) return badge(`${place} of ${sides.length}`, best ? 'good' : 'plain');
  return sides[0].place === sides[1].place ? badge('Drew', 'plain') : best ? badge('Won', 'good') : badge('Lost', 'plain');
}
