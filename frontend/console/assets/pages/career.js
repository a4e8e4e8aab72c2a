// One rating of a player, and everything that moved it.
/** @import {Act, Career, Content, Time} from '../types.js' */
/** @import {Paging} from '../api.js' */
/** @import {Mark, Stretch} from '../charts.js' */
/** @import {Move} from '../moves.js' */
import {Failure, attempt, listRatingChanges} from '../api.js';
import {legend, lineChart} from '../charts.js';
import {html} from '../dom.js';
import {blank, count, day, moment, plural, rating} from '../format.js';
import {causeOf, merged, movesOf} from '../moves.js';
import {paging} from '../paging.js';
import {address, badge, card, empty, figures, link, marks, name, points, quiet, shortLink, table, unread} from '../parts.js';
import {around, exact, numberSteps} from '../scales.js';
import {hold} from '../shown.js';

/** How many changes are charted at once, and how many are listed until the reader asks for all. */
const [pageSize, fewRows] = [100, 8];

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
  ['Match', 'wraps extra', ({game}) => game && shortLink('matches', game.match_id, game.playlist)],
  ['Why', 'wraps', (move) => [why(move), move.game && html('span', {class: 'note instead'}, shortLink('matches', move.game.match_id, move.game.playlist), ' ', moment(move.game.played_at, now))]],
  ['Rating', 'number extra', ({before, after}) => [points(before.rating, after.rating), quiet(` to ${rating(after.rating)}`)]],
  ['Shown', 'number', ({before, after}) => [points(before.shown, after.shown), html('span', {class: 'quiet extra'}, ` to ${rating(after.shown)}`)]],
]);

/** @param {Career} career */
function standing({rating: current, rank}) {
  if (!current) return html('p', {class: 'quiet'}, 'The present rating is unknown while the rating service does not answer.');
  const unplaced = current.placement_games_left ? `${plural(current.placement_games_left, 'game')} to be placed` : 'on no leaderboard';
  return figures([
    ['Tier', current.tier && name(current.tier.name)],
    ['Shown', rating(current.shown), hold(current) ? `held: ${hold(current)}` : 'rating − 2 deviations'],
    ['Rating', rating(current.rating), `± ${rating(current.deviation)}`],
    ['Rank', rank ? `#${count(rank.rank)}` : blank, rank ? `of ${count(rank.total)}` : unplaced],
    ['Games', count(current.games), `in season ${current.season}`],
  ]);
}

/**
 * Reads a page with the first change of the next, since a reset or an absence may lie between the two.
 * @param {string} player
 * @param {string} playlist
 * @param {Paging} query
 * @param {AbortSignal} signal
 */
async function readPage(player, playlist, query, signal) {
  const page = await listRatingChanges(player, playlist, query, signal);
  const next = page.next_page_token && await listRatingChanges(player, playlist, {page_token: page.next_page_token, page_size: '1'}, signal);
  return {...page, beyond: next ? next.changes : []};
}

/**
 * @param {string} player
 * @param {Career} career
 * @param {Act[]} settings The times that an operator set this rating.
 * @param {URLSearchParams} options
 * @param {Time} now
 * @param {AbortSignal} signal
 */
export async function careerCard(player, career, settings, options, now, signal) {
  const {playlist} = career;
  const pages = paging('players', player, options, `in-${playlist}`, pageSize);
  const archived = await attempt(readPage(player, playlist, pages.query, signal));
  const page = archived instanceof Failure ? {changes: [], beyond: [], next_page_token: ''} : archived;
  const frame = (/** @type {Content[]} */ ...content) =>
    card(link('queues', playlist), career.rank && html('a', {href: address('leaderboards', playlist)}, 'Leaderboard'), standing(career), ...content);
  if (archived instanceof Failure && archived.status === 400 && archived.reason !== 'NO_ARCHIVE') return frame(unread(archived), pages.links(page, null, ['Newer', 'Older']));

  const changes = [...page.changes, ...page.beyond];
  const moves = pages.first || archived instanceof Failure
    ? movesOf(merged(changes, career, !page.next_page_token), career, settings, now)
    : movesOf(changes, {...career, rating: null}, settings, now);
  if (page.beyond.length) moves.pop();
  const all = options.get('all') === playlist;
  const folds = pages.first && moves.length > fewRows;
  const more = folds && html('a', {href: address('players', player, {...Object.fromEntries(options), all: all ? '' : playlist})},
    all ? 'Show fewer' : page.next_page_token ? 'Show more' : `Show all ${moves.length}`);
  const folded = folds && !all;
  return frame(
    !moves.length ? empty('No rated games', 'The chart begins with their first result.') : [
      ratingChart(moves, now),
      movesTable(folded ? moves.slice(0, fewRows) : moves, now),
      // Older would pass over the rows that are folded away.
      pages.links(folded ? {next_page_token: ''} : page, quiet(more), ['Newer', 'Older']),
    ],
    archived instanceof Failure && html('p', {class: 'quiet'},
      `${archived.reason === 'NO_ARCHIVE' ? 'With no archive' : 'While the archive does not answer'}, this has only their last 30 results, and no chances.`));
}
