// One player: where they are now, and their rating over time in each playlist.
/** @import {Career, Game, Page, PlayerStatus, Time} from '../types.js' */
import {search} from '../api.js';
import {legend, lineChart} from '../charts.js';
import {html} from '../dom.js';
import {between, blank, count, duration, moment, plural, rating} from '../format.js';
import {
  address, badge, card, columns, commas, deadEnd, empty, figures, heading, link, name, notice, shortLink, stack, stateBadge, table,
} from '../parts.js';
import {around, exact, numberSteps} from '../scales.js';

/** How many games are listed, until the reader asks for all. */
const fewGames = 6;

/**
 * Games are evenly spaced, since an evening's would otherwise be one dot beside a week's absence.
 * @param {Game[]} history Newest first.
 * @param {Time} now
 */
function ratingChart(history, now) {
  const games = history.toReversed();
  const values = [games[0].before, ...games.map((game) => game.after)];
  const band = values.map((value, x) => ({x, low: value.rating - value.deviation, high: value.rating + value.deviation}));
  const when = values.map((_, x) => moment(games[Math.max(0, x - 1)].played_at, now));
  const ends = exact(0, games.length, {steps: [games.length], format: (x) => when[x]});
  return html('div', {},
    legend([{name: 'Rating, by game', style: 'first'}, {name: '± deviation', style: 'first soft'}]),
    lineChart({
      label: 'Rating over time',
      axes: {x: ends, y: around(band.flatMap(({low, high}) => [low, high]), {steps: numberSteps, format: rating, most: 5})},
      lines: [{name: 'Rating', style: 'first', points: values.map((value, x) => ({x, y: value.rating}))}],
      readings: values.map((value, x) => `${x ? '' : 'before '}${when[x]} · ${rating(value.rating)} ± ${rating(value.deviation)}`),
      band,
    }));
}

/** @param {Game} game */
function outcome({leaver, sides, place, score, correction, voided}) {
  if (correction === 'VOID') return badge('Taken back', 'plain');
  if (correction === 'REFUND') return badge('Refund', 'good');
  if (voided) return badge('Voided', 'plain');
  if (leaver) return badge('Left', 'bad');
  if (sides > 2) return badge(`${place} of ${sides}`, place === 1 ? 'good' : 'plain');
  return badge(score === 1 ? 'Won' : score === 0 ? 'Lost' : 'Drew', score === 1 ? 'good' : 'plain');
}

/** @param {Game} game */
function change({before, after}) {
  const points = Math.round(after.rating) - Math.round(before.rating);
  return html('span', {class: `change ${points < 0 ? 'bad' : 'good'}`}, `${points < 0 ? '−' : '+'}${Math.abs(points)}`);
}

/**
 * @param {Career} career
 * @param {Time} now
 * @param {boolean} all Whether to list every game.
 */
function careerCard({playlist, rating: current, rank, history}, now, all) {
  const unplaced = current.placement_games_left ? `${plural(current.placement_games_left, 'game')} to be placed` : 'on no leaderboard';
  return card(link('queues', playlist), rank && html('a', {href: address('leaderboards', playlist)}, 'Leaderboard'),
    figures([
      ['Rating', rating(current.rating), `± ${rating(current.deviation)}`],
      ['Shown', rating(current.shown), 'rating − 2 deviations'],
      ['Rank', rank ? `#${count(rank.rank)}` : blank, rank ? `of ${count(rank.total)}` : unplaced],
      ['Games', count(current.games), `in season ${current.season}`],
    ]),
    !history.length ? empty('No rated games', 'The chart begins with their first result.') : columns(
      ratingChart(history, now),
      html('div', {},
        table(all ? history : history.slice(0, fewGames), [
          ['Match', '', (game) => shortLink('matches', game.match_id)],
          ['Played', 'extra', (game) => moment(game.played_at, now)],
          ['Result', '', outcome],
          ['Change', 'number', change],
          ['Rating', 'number', (game) => rating(game.after.rating)],
        ]),
        history.length > fewGames &&
          html('a', {class: 'more', href: address('players', current.player_id, {all: all ? '' : 'yes'})}, all ? 'Show fewer' : `Show all ${history.length}`))));
}

/**
 * @param {PlayerStatus} player
 * @param {Time} now
 */
function whereabouts({ticket, assignment, cooldown_until: cooldown}, now) {
  if (ticket) {
    const playlists = commas(ticket.playlists.map((id) => link('queues', id)));
    const about = ['Has waited ', duration(between(ticket.queued_at, now)), ' in ', ...playlists, ', with the ticket ', shortLink('tickets', ticket.id), '.'];
    return {mark: stateBadge(ticket.state), about};
  }
  if (assignment) {
    const about = ['Plays on ', name(assignment.side), ' in the ', link('queues', assignment.playlist), ' match ', shortLink('matches', assignment.match_id), '.'];
    return {mark: badge('In a match', 'good'), about};
  }
  if (cooldown) return {mark: badge('Cooldown', 'warn'), about: `May queue again in ${duration(between(now, cooldown))}.`};
  return {mark: null, about: 'Is in no queue and no match.'};
}

/**
 * @param {string} id
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function playerPage(id, options) {
  return {
    title: id,
    every: 5,
    async read(signal) {
      const {player, careers, ratings_unavailable: partial, now} = await search({player_id: id}, signal);
      const missing = 'The rating service does not answer, so ratings may be missing.';
      if (!player) {
        return [deadEnd('No such player', [html('code', {}, name(id)), partial ? ` has no ticket or seat. ${missing}` : ' has no rating, ticket, seat or party.'])];
      }
      const {mark, about} = whereabouts(player, now);
      return [
        heading({kind: 'Player', title: name(id), marks: [mark, player.party_id && badge('In a party', 'plain')], about}),
        stack(
          partial && notice('warn', missing),
          careers.map((career) => careerCard(career, now, options.has('all'))),
          !careers.length && !partial && card('Ratings', null, empty('No rated games yet', 'They are matched as a newcomer until their first result.'))),
      ];
    },
  };
}
