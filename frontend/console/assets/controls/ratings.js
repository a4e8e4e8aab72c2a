// The controls that move ratings: a void, and a new season.
/** @import {Control} from '../dialog.js' */
import {change, getLeaderboard, listQueues, listSeasons, search} from '../api.js';
import {html} from '../dom.js';
import {dayAndTime, plural, rating} from '../format.js';
import {commas, name, points, quiet, table} from '../parts.js';
import {lacking, standingResult} from '../results.js';
import {forPlayers, forTheRecord, say} from './queues.js';

/** What a reset draws ratings towards. */
const middle = 1500;

/** @type {(id: string, playlist: string) => Control} */
export const voidResult = (id, playlist) => ({
  title: ['Void this result in ', name(playlist)], verb: 'Void it', readers: forPlayers,
  async plan(_, signal) {
    const {match} = await search({match_id: id, match_playlist: playlist}, signal);
    const result = match && standingResult(match);
    if (!result) return {effect: ['It has been voided already.']};
    const {players, revision} = result.outcome;
    const refunded = new Set(result.corrections.flatMap((one) => one.players.map((player) => player.player_id)));
    const otherwise = lacking(result) ? 'Its change is taken back. The archive does not have this result, so the points cannot be listed.' : 'It moved no rating.';
    return {
      effect: [
        say(html('strong', {}, players.length ? `Its change is taken back from ${plural(players.length, 'player')}.` : otherwise), ' A corrected result can then be filed.'),
        players.length > 0 && [
          table(players, [
            ['Player', 'wraps', (one) => name(one.player_id)],
            ['Rating', 'number', (one) => (refunded.has(one.player_id) ? quiet('refunded') : points(one.after.rating, one.before.rating))],
            ['Shown', 'number', (one) => !refunded.has(one.player_id) && points(one.after.shown, one.before.shown)],
          ]),
          say(quiet('The points differ for a player who has since played, or been through a reset.')),
        ],
      ],
      // With the revision, it cannot void a result that was filed after this look.
      send: (reason) => change('POST', ['playlists', match.playlist, 'results', id, 'void'], {reason, revision}).then(() => 'The result is voided.'),
    };
  },
});

/** @type {(playlist: string) => Control} */
export const season = (playlist) => ({
  title: ['Start a season in ', name(playlist)], verb: 'Start it now', readers: forTheRecord,
  fields: [{name: 'keep', label: `Ratings keep, of their distance from ${middle}`, options: [['0.5', 'Half'], ['0.75', 'Three quarters'], ['1', 'All'], ['0.25', 'A quarter'], ['0', 'None']]}],
  async plan({keep}, signal) {
    const [board, {coming}, {queues}] = await Promise.all([
      getLeaderboard(playlist, {season: '', page_token: '', page_size: '3'}, signal), listSeasons(playlist, signal), listQueues(signal)]);
    const owner = queues.find((queue) => queue.playlist.id === playlist)?.ratings_of;
    const playlists = queues.filter((queue) => queue.ratings_of === owner).map((queue) => name(queue.playlist.id));
    const next = board.current_season + 1;
    return {
      effect: [
        say(html('strong', {}, `Season ${next} resets everybody who is rated in `, commas(playlists), `, with the ${plural(board.total, 'player')} on the leaderboard.`)),
        say(`They lose their tiers, and must place again. Season ${board.current_season}'s board is kept. This cannot be undone.`),
        coming && say(`It takes the place of the start that is set for ${dayAndTime(coming.start_at)}.`),
        board.entries.length > 0 && table(board.entries, [
          ['The leaders', 'wraps', (entry) => name(entry.player_id)],
          ['Rating now', 'number', (entry) => rating(entry.rating)],
          ['After', 'number', (entry) => rating(middle + Number(keep) * (entry.rating - middle))],
        ]),
      ],
      send: (reason) => change('POST', ['playlists', playlist, 'seasons'], {reason, season: next, keep: Number(keep)}).then(() => `Season ${next} has started.`),
    };
  },
});
