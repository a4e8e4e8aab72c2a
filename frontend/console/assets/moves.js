// Works out what moved a rating, and why.
/** @import {Act, Career, Change, Content, Game, RatingValues, Time} from './types.js' */
import {between, epochSeconds, percent, rating, secondsOf} from './format.js';
import {name} from './parts.js';
import {hold} from './shown.js';

/** The most that one period's absence adds to a squared deviation, which is at Glicko-2's highest volatility. */
const fastestDrift = (0.1 * 173.7178) ** 2;
/** Above this deviation, one result moves a rating unusually far. */
const unsure = 250;

/**
 * A result or a correction, or with no game what happened between two of those.
 * @typedef {{game?: Game, chance?: number, before: RatingValues, after: RatingValues, newSeason?: number, setting?: Act, away?: boolean}} Move
 */

/**
 * The archive goes further back, and the rating service knows of what is too new for it, or was never in it.
 * @param {Change[]} archived
 * @param {Career} career
 * @param {boolean} whole Whether the archive has nothing older.
 * @returns {Change[]} Newest first.
 */
export function merged(archived, {playlist, history: recent}, whole) {
  const keyOf = (/** @type {Game} */ game) => JSON.stringify([game.playlist || playlist, game.match_id, game.revision, game.correction]);
  const known = new Set(archived.map(({entry}) => keyOf(entry)));
  const oldest = whole ? 0 : epochSeconds(archived[archived.length - 1].entry.played_at);
  const others = recent.filter((game) => !known.has(keyOf(game)) && epochSeconds(game.played_at) > oldest);
  return [...others.map((entry) => ({entry})), ...archived].sort((a, b) => epochSeconds(b.entry.played_at) - epochSeconds(a.entry.played_at));
}

/**
 * Whether absence alone can have made a gap. Without the archive, that is all that tells it from an operator's doing.
 * @param {RatingValues} before
 * @param {RatingValues} after
 * @param {number} periods
 */
function drifted(before, after, periods) {
  const growth = after.deviation ** 2 - before.deviation ** 2;
  return Math.abs(after.rating - before.rating) < 0.5 && growth > 0 && growth <= periods * fastestDrift;
}

/**
 * Points are also lost to absence, to a reset and to an operator, which show only as a gap between two changes.
 * @param {Change[]} changes Newest first.
 * @param {Pick<Career, 'rating' | 'period'>} career With no rating, nothing is said of the time since the first change.
 * @param {Act[]} settings The times that an operator set this rating, newest first.
 * @param {Time} now
 * @returns {Move[]} Newest first.
 */
export function movesOf(changes, {rating: current, period}, settings, now) {
  return changes.flatMap(({entry: game, win_chance: chance}, i) => {
    const later = changes[i - 1]?.entry;
    const [next, season] = later ? [later.before, later.season] : [current, current?.season ?? 0];
    const newSeason = season > game.season ? season : undefined;
    const gap = next && (newSeason || Math.abs(next.shown - game.after.shown) >= 1 || Math.abs(next.rating - game.after.rating) >= 1);
    const until = later?.played_at ?? now;
    const setting = settings.find(({at}) => epochSeconds(at) >= epochSeconds(game.played_at) && epochSeconds(at) <= epochSeconds(until));
    // A playlist that has left the config has no period to go by.
    const periods = period ? between(game.played_at, until) / Number(secondsOf(period)) : Infinity;
    return [...(gap ? [{before: game.after, after: next, newSeason, setting, away: drifted(game.after, next, periods)}] : []), {game, chance, before: game.before, after: game.after}];
  });
}

/** @type {(move: Move) => [text: string, tone: import('./parts.js').Tone, why: Content]} */
export function causeOf({game, chance, before, after, newSeason, setting, away}) {
  const byHand = setting && (setting.reason ? ['Set by an operator: ', name(setting.reason)] : 'Set by an operator.');
  if (newSeason) return [`Season ${newSeason}`, 'busy', ['The new season’s reset. ', byHand]];
  if (byHand) return ['Adjusted', 'busy', byHand];
  if (!game) {
    return away
      ? ['Away', 'plain', 'Time without a game made the rating less certain.']
      : ['Adjusted', 'busy', 'Set by an operator, or moved by a result that is not on record.'];
  }
  if (game.correction === 'VOID') return ['Taken back', 'warn', name(game.reason)];
  if (game.correction === 'REFUND') return ['Refund', 'good', 'They had lost to a player who was banned.'];
  const moved = Math.round(after.rating) - Math.round(before.rating);
  const why = [
    game.leaver ? 'Leaving counts as a loss to every other side.' : chance !== undefined && `Had a ${percent(chance)} chance.`,
    !game.leaver && game.participation < 0.95 && `Played ${percent(game.participation)} of it.`,
    before.deviation > unsure && `At ± ${rating(before.deviation)}, the rating moves far.`,
    // Nothing but scores moves a rating against the result.
    (moved < 0 ? game.score === 1 : moved > 0 && game.score === 0) && `Scores in the game count too, and ${moved < 0 ? 'lowered' : 'raised'} the rating by ${Math.abs(moved)} in all.`,
    hold(after) ? `The shown rating is held: ${hold(after)}.` : hold(before) && 'The shown rating is no longer held.',
    game.voided && 'Voided since.',
  ].filter(Boolean).join(' ');
  if (game.leaver) return ['Left', 'bad', why];
  if (game.sides > 2) return [`${game.place} of ${game.sides}`, game.place === 1 ? 'good' : 'plain', why];
  return game.score === 1 ? ['Won', 'good', why] : [game.score ? 'Drew' : 'Lost', 'plain', why];
}
