// A ranked playlist's leaderboard, a page at a time.
/** @import {Leaderboard, Page, Standing} from '../types.js' */
import {getLeaderboard, listQueues} from '../api.js';
import {interval} from '../charts.js';
import {html} from '../dom.js';
import {count, plural, rating} from '../format.js';
import {address, badge, card, choices, deadEnd, empty, heading, link, quiet, table} from '../parts.js';
import {around, numberSteps} from '../scales.js';

const pageSize = '25';

/**
 * @param {string} playlist
 * @param {Leaderboard} board
 * @param {URLSearchParams} options
 */
function boardCard(playlist, board, options) {
  /** @type {(text: string, season: number, from?: string) => Element} */
  const go = (text, season, from = '') =>
    html('a', {class: 'button', href: address('leaderboards', playlist, {season: season === board.current_season ? '' : String(season), from})}, text);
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
  const highest = (/** @type {Standing} */ entry) => entry.rating + 2 * entry.deviation;
  const scale = around(entries.flatMap((entry) => [entry.shown, highest(entry)]), {steps: numberSteps, format: rating, most: 40});
  return card(title, seasons,
    table(entries, [
      ['Rank', 'rank', (entry) => count(entry.rank)],
      ['Player', 'wraps', (entry) => link('players', entry.player_id)],
      ['Likely skill', 'plot extra', (entry) => interval(scale, entry.shown, entry.rating, highest(entry))],
      ['Shown', 'number', (entry) => html('strong', {}, rating(entry.shown))],
      ['Rating', 'number extra', (entry) => [rating(entry.rating), quiet(` ± ${rating(entry.deviation)}`)]],
      ['Games', 'number', (entry) => count(entry.games)],
    ]),
    html('div', {class: 'pager'},
      quiet(`${count(entries[0].rank)} to ${count(entries[entries.length - 1].rank)} of `, plural(board.total, 'player')),
      options.has('from') && go('Top', board.season),
      board.next_page_token && go('Next', board.season, board.next_page_token)));
}

/**
 * @param {string} id A playlist's, or empty for the first that is ranked.
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function leaderboardPage(id, options) {
  return {
    title: 'Leaderboards',
    every: 10,
    async read(signal) {
      // Unlike the list of playlists, this refuses a key that is not for the console.
      const ranked = (await listQueues(signal)).queues.filter((queue) => queue.playlist.ranked).map((queue) => queue.playlist.id);
      const playlist = id || ranked[0];
      if (!playlist) return [deadEnd('No leaderboards', 'Only a ranked playlist has one, and this config has none.')];
      const board = await getLeaderboard(playlist, {season: options.get('season') ?? '', page_token: options.get('from') ?? '', page_size: pageSize}, signal);
      return [
        heading({
          title: 'Leaderboards', about: 'Ranked by the shown rating, which is the rating less two deviations.',
          tools: choices('Playlist', ranked.map((one) => ({text: one, href: address('leaderboards', one), chosen: one === playlist}))),
        }),
        boardCard(playlist, board, options),
      ];
    },
  };
}
