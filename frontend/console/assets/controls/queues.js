// The controls of playlists, regions and tickets.
/** @import {Control} from '../dialog.js' */
/** @import {Content, QueueReport, Ticket} from '../types.js' */
import {change, getQueue, listQueues, listTroubles, search} from '../api.js';
import {html} from '../dom.js';
import {between, count, duration, plural} from '../format.js';
import {commas, name} from '../parts.js';

export const forPlayers = '(players will read it)';
export const forTheRecord = '(for the record of acts)';

/** @type {(...content: Content[]) => Element} */
export const say = (...content) => html('p', {}, ...content);

/** @type {(playlist: string, signal: AbortSignal) => Promise<QueueReport>} With the least of its past. */
const queueNow = (playlist, signal) => getQueue(playlist, 5, signal);

/** @param {QueueReport} report */
function whoWaits({queue, waiting, sampled}) {
  const players = queue.playlist.players_waiting;
  return html('strong', {}, players ? `${plural(players, 'player is', 'players are')} waiting${sampled ? '' : `, on ${plural(waiting.length, 'ticket')}`}. ` : 'Nobody is waiting. ');
}

/** @type {(id: string) => Control} */
export const pause = (id) => ({
  title: ['Pause ', name(id)], verb: 'Pause', readers: forPlayers,
  plan: async (_, signal) => ({
    effect: [
      say(whoWaits(await queueNow(id, signal))),
      say('No more matches are made. Waiting tickets keep their places, and new ones with no other playlist are refused. Matches that have been found go on.'),
    ],
    send: (reason) => change('PUT', ['playlists', id, 'pause'], {reason}).then(() => [name(id), ' is paused.']),
  }),
});

/** @type {(id: string) => Control} */
export const resume = (id) => ({
  title: ['Resume ', name(id)], verb: 'Resume', readers: forTheRecord,
  plan: async (_, signal) => ({
    effect: [say(whoWaits(await queueNow(id, signal))), say('Matching starts again at once, and new tickets are taken.')],
    send: (reason) => change('DELETE', ['playlists', id, 'pause'], {reason}).then(() => [name(id), ' is matching again.']),
  }),
});

/**
 * Counts the waiting players whose nearest region is this. A long queue's share is that of its sample.
 * @param {string} region
 * @param {AbortSignal} signal
 */
async function nearest(region, signal) {
  const busy = (await listQueues(signal)).queues.filter(({playlist}) => playlist.players_waiting);
  const reports = await Promise.all(busy.map(({playlist}) => queueNow(playlist.id, signal)));
  /** @type {(tickets: QueueReport['waiting']) => number} */
  const players = (tickets) => tickets.reduce((sum, ticket) => sum + ticket.party_size, 0);
  const counts = reports.flatMap(({queue: {playlist}, waiting, sampled}) => {
    const near = players(waiting.filter((ticket) => ticket.region === region));
    return near ? [name(`${sampled ? `about ${count(near * playlist.players_waiting / players(waiting))}` : count(near)} in ${playlist.id}`)] : [];
  });
  return say(html('strong', {}, counts.length ? ['Waiting players who are nearest to it: ', ...commas(counts), '.'] : 'No waiting player is nearest to it.'));
}

/** @type {(id: string) => Control} */
export const drain = (id) => ({
  title: ['Drain ', name(id)], verb: 'Drain', readers: forPlayers,
  async plan(_, signal) {
    const [near, {regions}] = await Promise.all([nearest(id, signal), listQueues(signal)]);
    const open = regions.filter((region) => region.id !== id && !region.drained_because).map((region) => name(region.id));
    return {
      effect: [
        near,
        say('No more players are sent there, by new matches or by backfill. Matches that have been found go on.'),
        open.length ? say('Still open: ', commas(open), '.') : say(html('strong', {}, 'The config names no other region that is open.')),
      ],
      send: (reason) => change('PUT', ['regions', id, 'drain'], {reason}).then(() => [name(id), ' is drained.']),
    };
  },
});

/** @type {(id: string) => Control} */
export const reopen = (id) => ({
  title: ['Reopen ', name(id)], verb: 'Reopen', readers: forTheRecord,
  plan: async (_, signal) => ({
    effect: [await nearest(id, signal), say('Players are sent there again at once.')],
    send: (reason) => change('DELETE', ['regions', id, 'drain'], {reason}).then(() => [name(id), ' is open.']),
  }),
});

/** @type {(which: object) => (reason: string) => Promise<string>} */
const cancel = (which) => async (reason) => {
  const {cancelled} = /** @type {{cancelled: number}} */ (await change('POST', ['cancellations'], {...which, reason}));
  return `${plural(cancelled, 'ticket was', 'tickets were')} cancelled.`;
};

/** @type {(id: string) => Control} */
export const cancelQueue = (id) => ({
  title: ['Cancel every ticket in ', name(id)], verb: 'Cancel them', readers: forPlayers,
  async plan(_, signal) {
    const [report, {troubles}] = await Promise.all([queueNow(id, signal), listTroubles(id, signal)]);
    const inLine = troubles.reduce((sum, trouble) => sum + trouble.matches, 0);
    return {
      effect: [
        say(whoWaits(report), inLine > 0 && html('strong', {}, `${plural(inLine, 'match is', 'matches are')} in line for a server, and will fall through.`)),
        say('Every ticket that is waiting when you confirm ends, in its other playlists too, with no penalty. Players can queue again unless the playlist is paused.'),
      ],
      send: cancel({playlist: id}),
    };
  },
});

/**
 * Says what the end of a ticket does to the match that it has found. A joiner is on no side until it is sent.
 * @param {Ticket} ticket
 * @param {AbortSignal} signal
 */
export async function fateOfMatch({id, match_id: found}, signal) {
  const match = found && (await search({match_id: found}, signal)).match;
  return match && say(match.sides.some((side) => side.players.some((seat) => seat.ticket_id === id && !seat.backfilled))
    ? 'The match that it has found falls through.'
    : 'The match that it was to join goes on without it.');
}

/** @type {(id: string) => Control} */
export const cancelTicket = (id) => ({
  title: 'Cancel this ticket', verb: 'Cancel it', readers: forPlayers,
  async plan(_, signal) {
    const {ticket, now} = await search({ticket_id: id}, signal);
    if (!ticket || !['SEARCHING', 'ACCEPTING', 'ALLOCATING'].includes(ticket.state)) return {effect: ['It has ended already.']};
    return {
      effect: [
        say(html('strong', {}, commas(ticket.players.map((player) => name(player.id))), ` will leave the queue after ${duration(between(ticket.queued_at, now))}.`), ' There is no penalty.'),
        await fateOfMatch(ticket, signal),
      ],
      send: cancel({ticket_ids: [id]}),
    };
  },
});
