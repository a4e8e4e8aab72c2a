// One rating of a player, and everything that moved it.
/** @import {Career, Change, Content, Game, Rating, RatingValues, Time} from '../types.js' */
/** @import {Mark, Stretch} from '../charts.js' */
import {Failure, attempt, listRatingChanges} from '../api.js';
import {legend, lineChart} from '../charts.js';
import {html} from '../dom.js';
import {blank, count, day, epochSeconds, moment, percent, plural, rating} from '../format.js';
import {paging} from '../paging.js';
import {address, badge, card, empty, figures, link, marks, name, points, quiet, shortLink, table} from '../parts.js';
import {around, exact, numberSteps} from '../scales.js';

/** How many changes are charted at once, and how many are listed until the reader asks for all. */
const [pageSize, fewRows] = [100, 8];
/** Above this deviation, one result moves a rating unusually far. */
const unsure = 250;

/**
 * A result or a correction, or with no game what happened between two of those.
 * @typedef {{game?: Game, chance?: number, before: RatingValues, after: RatingValues, newSeason?: number}} Move
 */

/**
 * The archive goes further back, and the rating service knows of what is too new for it, or was never in it.
 * @param {Change[]} archived
 * @param {Game[]} recent
 * @param {boolean} whole Whether the archive has nothing older.
 * @returns {Change[]} Newest first.
 */
function merged(archived, recent, whole) {
  const keyOf = (/** @type {Game} */ game) => JSON.stringify([game.match_id, game.revision, game.correction]);
  const known = new Set(archived.map(({entry}) => keyOf(entry)));
  const oldest = whole ? 0 : epochSeconds(archived[archived.length - 1].entry.played_at);
  const others = recent.filter((game) => !known.has(keyOf(game)) && epochSeconds(game.played_at) > oldest);
  return [...archived, ...others.map((entry) => ({entry}))].sort((a, b) => epochSeconds(b.entry.played_at) - epochSeconds(a.entry.played_at));
}

/**
 * Points are also lost to absence, to a reset and to an operator, which show only as a gap between two changes.
 * @param {Change[]} changes Newest first.
 * @param {?Rating} current
 * @returns {Move[]} Newest first.
 */
function movesOf(changes, current) {
  return changes.flatMap(({entry: game, win_chance: chance}, i) => {
    const later = changes[i - 1]?.entry;
    const [next, season] = later ? [later.before, later.season] : [current, current?.season ?? 0];
    const newSeason = season > game.season ? season : undefined;
    const gap = next && (newSeason || Math.abs(next.shown - game.after.shown) >= 1 || Math.abs(next.rating - game.after.rating) >= 1);
    return [...(gap ? [{before: game.after, after: next, newSeason}] : []), {game, chance, before: game.before, after: game.after}];
  });
}

/** @type {(move: Move) => [text: string, tone: import('../parts.js').Tone, why: Content]} */
function causeOf({game, chance, before, after, newSeason}) {
  if (newSeason) return [`Season ${newSeason}`, 'busy', 'The new season’s reset.'];
  if (!game) {
    return Math.abs(after.rating - before.rating) < 0.5 && after.deviation > before.deviation
      ? ['Away', 'plain', 'Time without a game made the rating less certain.']
      : ['Adjusted', 'busy', 'Set by an operator, or moved by a result that is not on record.'];
  }
  if (game.correction === 'VOID') return ['Taken back', 'warn', name(game.reason)];
  if (game.correction === 'REFUND') return ['Refund', 'good', 'They had lost to a player who was banned.'];
  const why = [
    game.leaver ? 'Leaving counts as a loss to every other side.' : chance !== undefined && `Had a ${percent(chance)} chance.`,
    !game.leaver && game.participation < 0.95 && `Played ${percent(game.participation)} of it.`,
    before.deviation > unsure && `At ± ${rating(before.deviation)}, the rating moves far.`,
    game.voided && 'Voided since.',
  ].filter(Boolean).join(' ');
  if (game.leaver) return ['Left', 'bad', why];
  if (game.sides > 2) return [`${game.place} of ${game.sides}`, game.place === 1 ? 'good' : 'plain', why];
  return game.score === 1 ? ['Won', 'good', why] : [game.score ? 'Drew' : 'Lost', 'plain', why];
}

/**
 * Changes are evenly spaced, since an evening's would otherwise be one dot beside a week's absence.
 * @param {Move[]} newestFirst
 * @param {Time} now
 */
function ratingChart(newestFirst, now) {
  const moves = newestFirst.toReversed();
  const values = [moves[0].before, ...moves.map((move) => move.after)];
  const times = values.map((_, x) => moves.slice(Math.max(0, x - 1)).find((move) => move.game)?.game?.played_at ?? now);
  const band = values.map((value, x) => ({x, low: value.rating - value.deviation, high: value.rating + value.deviation}));
  /** @type {Stretch[]} */
  const tiers = [];
  moves.forEach(({after: {tier}}, x) => {
    const last = tiers.at(-1);
    if (last?.to === x && last.name === tier?.name) last.to++;
    else if (tier) tiers.push({from: x, to: x + 1, name: tier.name});
  });
  const events = moves.flatMap(/** @returns {Mark[]} */ ({game, after, newSeason}, x) => {
    if (newSeason) return [{x, style: 'season', text: `Season ${newSeason}`}];
    return game?.correction === 'VOID' || game?.correction === 'REFUND' ? [{x: x + 1, y: after.shown, style: game.correction === 'VOID' ? 'loss' : 'gain'}] : [];
  });
  const corrections = [{name: 'Void', style: 'loss'}, {name: 'Refund', style: 'gain'}].filter(({style}) => events.some((one) => one.style === style));
  return html('div', {class: 'career'},
    legend([{name: 'Rating', style: 'first'}, {name: '± deviation', style: 'first soft'}, {name: 'Shown', style: 'second'}, ...corrections]),
    lineChart({
      label: 'Rating over time',
      axes: {
        x: exact(0, moves.length, {steps: [moves.length], format: (x) => (day(times[0]) === day(now) ? moment(times[x], now) : day(times[x]))}),
        y: around([...band.flatMap(({low, high}) => [low, high]), ...values.map((value) => value.shown)], {steps: numberSteps, format: rating, most: 6}),
      },
      lines: [
        {name: 'Rating', style: 'first', points: values.map((value, x) => ({x, y: value.rating}))},
        {name: 'Shown', style: 'second', points: values.map((value, x) => ({x, y: value.shown}))},
      ],
      readings: values.map((value, x) =>
        [x ? causeOf(moves[x - 1])[0] : 'Before', moment(times[x], now), `${rating(value.rating)} ± ${rating(value.deviation)}`].join(' · ')),
      band, marks: events, stretches: tiers,
    }));
}

/** @param {Move} move */
function why(move) {
  const [text, tone, because] = causeOf(move);
  const [from, to] = [move.before.tier?.name, move.after.tier?.name];
  return marks(badge(text, tone), from !== to && badge(`${from ?? 'No tier'} → ${to ?? 'no tier'}`, 'busy'), quiet(because));
}

/** @type {(moves: Move[], now: Time) => Element} */
const movesTable = (moves, now) => table(moves, [
  ['When', 'extra', ({game}) => game && moment(game.played_at, now)],
  ['Match', 'extra', ({game}) => game && shortLink('matches', game.match_id)],
  ['Why', 'wraps', (move) => [why(move), move.game && html('span', {class: 'note instead'}, shortLink('matches', move.game.match_id), ' ', moment(move.game.played_at, now))]],
  ['Rating', 'number extra', ({before, after}) => [points(before.rating, after.rating), quiet(` to ${rating(after.rating)}`)]],
  ['Shown', 'number', ({before, after}) => [points(before.shown, after.shown), html('span', {class: 'quiet extra'}, ` to ${rating(after.shown)}`)]],
]);

/** @param {Career} career */
function standing({rating: current, rank}) {
  if (!current) return html('p', {class: 'quiet'}, 'The present rating is unknown while the rating service does not answer.');
  const unplaced = current.placement_games_left ? `${plural(current.placement_games_left, 'game')} to be placed` : 'on no leaderboard';
  return figures([
    ['Tier', current.tier && name(current.tier.name)],
    ['Shown', rating(current.shown), 'rating − 2 deviations'],
    ['Rating', rating(current.rating), `± ${rating(current.deviation)}`],
    ['Rank', rank ? `#${count(rank.rank)}` : blank, rank ? `of ${count(rank.total)}` : unplaced],
    ['Games', count(current.games), `in season ${current.season}`],
  ]);
}

/**
 * @param {string} player
 * @param {Career} career
 * @param {URLSearchParams} options
 * @param {Time} now
 * @param {AbortSignal} signal
 */
export async function careerCard(player, career, options, now, signal) {
  const {playlist} = career;
  const pages = paging('players', player, options, `in-${playlist}`, pageSize);
  const archived = await attempt(listRatingChanges(player, playlist, pages.query, signal));
  const page = archived instanceof Failure ? {changes: [], next_page_token: ''} : archived;
  const newest = pages.first || archived instanceof Failure;
  const moves = newest ? movesOf(merged(page.changes, career.history, !page.next_page_token), career.rating) : movesOf(page.changes, null);
  const all = options.get('all') === playlist;
  const more = moves.length > fewRows &&
    html('a', {href: address('players', player, {...Object.fromEntries(options), all: all ? '' : playlist})}, all ? 'Show fewer' : `Show all ${moves.length}`);
  return card(link('queues', playlist), career.rank && html('a', {href: address('leaderboards', playlist)}, 'Leaderboard'),
    standing(career),
    !moves.length ? empty('No rated games', 'The chart begins with their first result.') : [
      ratingChart(moves, now),
      movesTable(all ? moves : moves.slice(0, fewRows), now),
      pages.links(page, quiet(more), ['Newer', 'Older']),
    ],
    archived instanceof Failure && html('p', {class: 'quiet'},
      `${archived.reason === 'NO_ARCHIVE' ? 'With no archive' : 'While the archive does not answer'}, this has only their last 30 results, and no chances.`));
}
