// A ranked playlist's leaderboard, a page at a time.
/** @import {Leaderboard, Page, Standing} from '../types.js' */
import {getLeaderboard, listQueues} from '../api.js';
import {interval} from '../charts.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {count, plural, rating} from '../format.js';
import {paging} from '../paging.js';
import {address, badge, card, choices, deadEnd, empty, heading, link, marks, quiet, table} from '../parts.js';
import {around, numberSteps} from '../scales.js';

const pageSize = 25;

/**
 * @param {string} playlist
 * @param {Leaderboard} board
 * @param {ReturnType<typeof paging>} pages
 */
function boardCard(playlist, board, pages) {
  /** @type {(text: string, season: number) => Element} */
  const go = (text, season) =>
    html('a', {class: 'button', href: address('leaderboards', playlist, {season: season === board.current_season ? '' : String(season)})}, text);
  const seasons = html('span', {class: 'marks'},
    board.season > 1 && go(`Season ${board.season - 1}`, board.season - 1),
    board.season < board.current_season && go(`Season ${board.season + 1}`, board.season + 1));
  const title = html('span', {class: 'marks'}, `Season ${board.season}`, board.final && badge('Final', 'plain'));
  const {entries} = board;
  if (!entries.length) {
    return card(title, seasons, board.total
      ? empty('The board ends before this page', go('Top', board.season))
      : empty('Nobody is placed', 'Players come onto the board after their placement games.'));
  }
  const lowest = (/** @type {Standing} */ entry) => entry.rating - 2 * entry.deviation;
  const highest = (/** @type {Standing} */ entry) => entry.rating + 2 * entry.deviation;
  const scale = around(entries.flatMap((entry) => [lowest(entry), highest(entry)]), {steps: numberSteps, format: rating, most: 40});
  return card(title, seasons,
    table(entries, [
      ['Rank', 'rank', (entry) => count(entry.rank)],
      ['Player', 'wraps', (entry) => marks(link('players', entry.player_id), entry.tier && badge(entry.tier.name, 'plain'))],
      ['Likely skill', 'plot extra', (entry) => interval(scale, lowest(entry), entry.rating, highest(entry))],
      ['Shown', 'number', (entry) => html('strong', {}, rating(entry.shown))],
      ['Rating', 'number extra', (entry) => [rating(entry.rating), quiet(` ± ${rating(entry.deviation)}`)]],
      ['Games', 'number', (entry) => count(entry.games)],
    ]),
    pages.links(board, quiet(`${count(entries[0].rank)} to ${count(entries[entries.length - 1].rank)} of `, plural(board.total, 'player'))));
}

/**
 * @param {string} id A playlist's, or empty for the first that is ranked.
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function leaderboardPage(id, options) {
  return {
    title: 'Leaderboards',
    place: String(options),
    every: 10,
    async read(signal) {
      // Unlike the list of playlists, this refuses a key that is not for the console.
      const ranked = (await listQueues(signal)).queues.filter((queue) => queue.playlist.ranked).map((queue) => queue.playlist.id);
      const playlist = id || ranked[0];
      if (!playlist) return [deadEnd('No leaderboards', 'Only a ranked playlist has one, and this config has none.')];
      const pages = paging('leaderboards', playlist, options, 'from', pageSize);
      const board = await getLeaderboard(playlist, {season: options.get('season') ?? '', ...pages.query}, signal);
      return [
        heading({
          title: 'Leaderboards', about: 'Ranked by the shown rating: the rating less two deviations, except that no win lowers it and no loss raises it.',
          tools: marks(
            control('season', playlist, 'Start a season'),
            choices('Playlist', ranked.map((one) => ({text: one, href: address('leaderboards', one), chosen: one === playlist})))),
        }),
        boardCard(playlist, board, pages),
      ];
    },
  };
}
