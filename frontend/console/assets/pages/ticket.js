// One ticket: where it stands, why, and how it got there.
/** @import {Assignment, Page, PastTicket, Player, Ticket, TicketEvent, Time} from '../types.js' */
import {search} from '../api.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {between, blank, capitalised, duration, moment, plural, secondsOf} from '../format.js';
import {also, badge, card, columns, commas, facts, figures, forgotten, heading, link, name, sanctioned, shortLink, stack, stateBadge, timeline} from '../parts.js';
import {explainer} from './explanation.js';

const liveStates = ['SEARCHING', 'ACCEPTING', 'ALLOCATING'];

/**
 * @param {Player} player
 * @param {?Assignment} assignment
 */
function member({id, latency, attributes, roles, avoid, map_vetoes: vetoes, can_host: canHost}, assignment) {
  const given = new Map(Object.entries(assignment?.roles ?? {})).get(id);
  const nearestFirst = Object.entries(latency).sort(([, a], [, b]) => a - b);
  return html('div', {class: 'member'}, html('h3', {}, link('players', id)), facts([
    ['Latency', nearestFirst.length ? commas(nearestFirst.map(([region, ms]) => name(`${region} ${Math.round(ms)} ms`))) : 'none reported'],
    ['Accepts', roles.length > 0 && commas(roles.map(name))],
    ['Plays', given && name(given)],
    ['Attributes', Object.keys(attributes).length > 0 &&
      Object.entries(attributes).map(([key, value]) => html('div', {}, name(key), ': ', name(typeof value === 'string' ? value : JSON.stringify(value))))],
    ['Avoids', avoid.length > 0 && commas(avoid.map((other) => link('players', other)))],
    ['Map vetoes', vetoes.length > 0 && commas(vetoes.map(name))],
    ['Can host', canHost && 'yes'],
  ]));
}

/** @param {TicketEvent} event */
function detailOf({step, reason, match_id: match, at_fault: atFault, subject, host_id: host}) {
  return [
    subject && also(name(subject)),
    atFault.length > 0 && also(!sanctioned(reason) && 'at fault: ', commas(atFault.map((id) => link('players', id)))),
    host && also('host ', link('players', host)),
    match && step !== 'ALLOCATING' && also(shortLink('matches', match)),
  ];
}

/**
 * @param {Ticket} ticket
 * @param {Time} now
 */
function standing(ticket, now) {
  const live = liveStates.includes(ticket.state);
  const [estimate] = ticket.last_event.searches.flatMap((one) => secondsOf(one.estimated_wait) ?? []).sort((a, b) => a - b);
  return figures([
    [live ? 'Waiting for' : 'Waited', duration(between(ticket.queued_at, live ? now : ticket.last_event.at)), `queued ${moment(ticket.queued_at, now)}`],
    ['Usual wait', ticket.state === 'SEARCHING' && duration(estimate), estimate === undefined ? 'not known yet' : 'of tickets like it'],
    [ticket.playlists.length > 1 ? 'Playlists' : 'Playlist', ticket.playlists.length ? commas(ticket.playlists.map((id) => link('queues', id))) : blank],
    ['Match', ticket.match_id && shortLink('matches', ticket.match_id), ticket.connection && name(ticket.connection)],
  ]);
}

/**
 * The archive keeps only how a ticket ended.
 * @param {PastTicket} ticket
 * @param {string[]} players
 * @param {Time} now
 */
function pastTicket(ticket, players, now) {
  return [
    heading({kind: 'Ticket', title: html('code', {}, name(ticket.id)), marks: stateBadge(ticket.state), about: name(`${capitalised(ticket.message)}.`)}),
    figures([
      ['Waited', duration(between(ticket.queued_at, ticket.ended_at)), `queued ${moment(ticket.queued_at, now)}`],
      [ticket.playlists.length > 1 ? 'Playlists' : 'Playlist', ticket.playlists.length ? commas(ticket.playlists.map((id) => link('queues', id))) : blank],
      ['Match', ticket.match_id && shortLink('matches', ticket.match_id)],
    ]),
    card('From the archive', null, facts([
      [players.length > 1 ? 'Players' : 'Player', commas(players.map((id) => link('players', id)))],
      ['Ended', moment(ticket.ended_at, now)],
      ['At fault', ticket.at_fault && !sanctioned(ticket.reason) && (players.length > 1 ? 'One of its players' : 'Its player')],
    ])),
  ];
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function ticketPage(id) {
  const explain = explainer(id);
  return {
    title: `Ticket ${id}`,
    every: 2,
    async read(signal, asked) {
      const found = await search({ticket_id: id}, signal);
      const {ticket, ticket_events: events, now} = found;
      if (found.past_ticket) return pastTicket(found.past_ticket, found.past_ticket_players, now);
      if (!ticket) return [forgotten('ticket', id, found.archive_unavailable)];
      return [
        heading({
          kind: 'Ticket', title: html('code', {}, name(id)),
          marks: [stateBadge(ticket.state), ticket.backfilled && badge('Backfilled', 'busy')],
          about: ticket.backfilled ? 'It was sent to a match that had been made without it.' : name(`${capitalised(ticket.last_event.message)}.`),
          tools: liveStates.includes(ticket.state) && control('cancelTicket', id, 'Cancel ticket'),
        }),
        standing(ticket, now),
        stack(ticket.state === 'SEARCHING' && await explain(signal, asked)),
        columns(
          card('Timeline', null, timeline(ticket.queued_at, events, detailOf)),
          card(ticket.players.length > 1 ? `A party of ${plural(ticket.players.length, 'player')}` : 'Player', null,
            stack(ticket.players.map((player) => member(player, ticket.last_event.assignment))))),
      ];
    },
  };
}
