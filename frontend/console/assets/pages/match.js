// One match: its sides, its server and its backfill.
/** @import {Match, MatchEvent, Page, Side, Time} from '../types.js' */
import {Failure, getRatings, search} from '../api.js';
import {html} from '../dom.js';
import {between, blank, capitalised, duration, moment, plural, quality, rating, words} from '../format.js';
import {
  also, badge, card, columns, commas, empty, facts, figures, forgotten, heading, link, name, quiet, shortLink, stack, stateBadge, table, timeline,
} from '../parts.js';

/** The most players whose ratings are read, which keeps the request's address short. */
const mostRated = 100;
/** The most players that a step of the timeline names. */
const mostNamed = 4;

/**
 * A match is worth showing without its ratings, so a failure gives none.
 * @param {Match} match
 * @param {AbortSignal} signal
 * @returns {Promise<Map<string, number>>}
 */
async function ratingsOf(match, signal) {
  const players = match.sides.flatMap((side) => side.players.map((seat) => seat.id));
  if (!players.length || players.length > mostRated) return new Map();
  try {
    const {ratings} = await getRatings(match.playlist, players, signal);
    return new Map(ratings.map((one) => [one.player_id, one.rating]));
  } catch (error) {
    if (error instanceof Failure) return new Map();
    throw error;
  }
}

/**
 * @param {Side} side
 * @param {Match} match
 * @param {Map<string, number>} ratings
 */
function sideCard({name: title, players, bots}, match, ratings) {
  const known = players.flatMap((seat) => ratings.get(seat.id) ?? []);
  const about = [plural(players.length, 'player'), bots && plural(bots, 'bot'), known.length > 1 && `mean ${rating(known.reduce((a, b) => a + b) / known.length)}`];
  return card(name(title), quiet(about.filter(Boolean).join(' · ')),
    !players.length ? empty('No players', 'Nobody holds a seat on this side.') : table(players, [
      ['Player', 'wraps', (seat) => html('span', {class: 'marks'},
        link('players', seat.id), seat.role && badge(seat.role, 'plain'),
        seat.id === match.host_id && badge('Host', 'plain'), seat.backfilled && badge('Backfilled', 'busy'))],
      ['Seat', 'extra', (seat) => stateBadge(seat.state)],
      ['Ticket', '', (seat) => shortLink('tickets', seat.ticket_id)],
      ['Rating now', 'number', (seat) => rating(ratings.get(seat.id))],
    ]));
}

/** @param {Match} match */
function serverCard({connection, region, map, host_id: host, match_on: shared, state}) {
  return card('Server', null, facts([
    ['Address', connection ? html('code', {}, name(connection)) : quiet(state === 'ACCEPTING' || state === 'ALLOCATING' ? 'none yet' : 'none')],
    ['Region', region ? name(region) : quiet('any')],
    ['Map', map && name(map)],
    ['Host', host && link('players', host)],
    ['Matched on', Object.keys(shared).length > 0 && Object.entries(shared).map(([key, value]) => html('div', {}, name(key), ': ', name(value)))],
  ]));
}

/** @param {Match} match */
function backfillCard({backfill}) {
  if (!backfill) return card('Backfill', null, html('p', {class: 'quiet'}, 'This match has not asked for more players.'));
  const open = Object.entries(backfill.seats).filter(([, seats]) => seats);
  return card('Backfill', stateBadge(backfill.state), facts([
    ['Status', capitalised(backfill.message)],
    ['Aim', backfill.strategy === 'CUSTOM' ? 'Fill certain seats, once' : 'Keep the match full'],
    ['Seats to fill', open.length ? commas(open.map(([side, seats]) => name(`${seats} on ${side}`))) : 'None'],
  ]));
}

/** @param {MatchEvent} event */
function detailOf({step, players, backfill, host_id: host}) {
  const named = ['ACCEPTING', 'RUNNING'].includes(step) ? [] : players;
  return [
    named.length > 0 && also(commas(named.slice(0, mostNamed).map((seat) => link('players', seat.id))), named.length > mostNamed && ` and ${named.length - mostNamed} more`),
    backfill && also(words(backfill.state).toLowerCase()),
    host && also(link('players', host)),
  ];
}

/**
 * @param {Match} match
 * @param {Time} now
 */
function standing(match, now) {
  const {ready_check: check, started_at: started, ended_at: ended} = match;
  return figures([
    ['Playlist', link('queues', match.playlist)],
    ['Quality', quality(match.quality), ended ? 'when it ended' : 'with its present players'],
    ['Found', moment(match.created_at, now), `${duration(between(match.created_at, now))} ago`],
    check && match.state === 'ACCEPTING'
      ? ['Ready', `${check.accepted} of ${check.asked}`, `${duration(between(now, check.deadline))} left`]
      : [ended ? 'Ran for' : 'Running for', started ? duration(between(started, ended ?? now)) : blank],
  ]);
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function matchPage(id) {
  return {
    title: `Match ${id}`,
    every: 2,
    async read(signal) {
      const {match, match_events: events, now} = await search({match_id: id}, signal);
      if (!match) return [forgotten('match', id)];
      const ratings = await ratingsOf(match, signal);
      const cause = events.findLast((event) => event.step === match.state)?.message;
      return [
        heading({kind: 'Match', title: html('code', {}, name(id)), marks: stateBadge(match.state), about: cause && name(`${capitalised(cause)}.`)}),
        standing(match, now),
        html('div', {class: 'columns sides'}, match.sides.map((side) => sideCard(side, match, ratings))),
        columns(
          stack(serverCard(match), backfillCard(match)),
          card('Timeline', null, timeline(match.created_at, events, detailOf))),
      ];
    },
  };
}
