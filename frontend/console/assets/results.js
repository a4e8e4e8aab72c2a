// Reads a match's results.
/** @import {Match, Result, Seat} from './types.js' */
import {badge} from './parts.js';

/** @type {(match: Match) => Result | undefined} The one that has not been voided. */
export const standingResult = ({results}) => results.findLast(({corrections}) => !corrections.some((one) => one.kind === 'VOID'));

/** @type {(result: Result) => boolean} The archive has only its corrections, since it was pruned or imported. */
export const lacking = ({sides}) => !sides.length;

/** @type {(match: Match) => Seat[]} */
export const seatsOf = ({sides, departed}) => [...sides.flatMap((side) => side.players), ...departed];

/** @type {(result: Result | undefined, player: string) => import('./types.js').RatingChange | undefined} */
export const changeOf = (result, player) => result?.outcome.players.find((one) => one.player_id === player);

/**
 * A side's name counts only if the result lists none of its players, since the game may have moved them.
 * @param {Result} result
 * @param {string[]} players
 * @param {string} [side]
 */
export function placeOf({sides}, players, side) {
  return (sides.find((one) => one.players.some(({id}) => players.includes(id))) ?? sides.find((one) => one.name && one.name === side))?.place;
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
