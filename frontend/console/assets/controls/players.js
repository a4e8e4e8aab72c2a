// The controls of a player: cooldowns and bans.
/** @import {Control} from '../dialog.js' */
/** @import {PlayerStatus, RefundPreview, Time} from '../types.js' */
import {change, previewRefunds, search} from '../api.js';
import {html} from '../dom.js';
import {between, count, dayAndTime, duration, plural} from '../format.js';
import {commas, name, points, quiet, shortened, table} from '../parts.js';
import {fateOfMatch, forPlayers, forTheRecord, say} from './queues.js';

const [minute, hour, day] = [60, 3600, 86_400];

/** @type {(now: Time, seconds: number) => Time} */
const after = (now, seconds) => new Date(Date.parse(now) + 1000 * seconds).toISOString();

/** @type {(lengths: [seconds: number, text: string][]) => [string, string][]} */
const options = (lengths) => lengths.map(([seconds, text]) => [String(seconds), text]);

/**
 * @param {?PlayerStatus} player
 * @param {AbortSignal} signal
 */
async function interrupts(player, signal) {
  const ticket = player?.ticket;
  return [
    ticket && say('Their ticket in ', commas(ticket.playlists.map(name)), ' ends',
      ticket.players.length > 1 && `, for all ${ticket.players.length} of their party`, '.'),
    ticket && await fateOfMatch(ticket, signal),
    player?.assignment && say('The match that they are playing goes on.'),
  ];
}

/** @type {(id: string) => Control} */
export const cooldown = (id) => ({
  title: ['Give ', name(id), ' a cooldown'], verb: 'Set the cooldown', readers: forTheRecord,
  fields: [{name: 'length', label: 'For', options: options([[15 * minute, '15 minutes'], [hour, '1 hour'], [6 * hour, '6 hours'], [day, '1 day'], [7 * day, '7 days']])}],
  async plan({length}, signal) {
    const {player, now} = await search({player_id: id}, signal);
    return {
      effect: [
        say(html('strong', {}, `They cannot queue for ${duration(Number(length))}.`), ' It counts as no offence.'),
        player?.cooldown_until && say(`It replaces their cooldown, which has ${duration(between(now, player.cooldown_until))} left.`),
        await interrupts(player, signal),
      ],
      send: (reason) => change('PUT', ['players', id, 'cooldown'], {reason, duration: `${length}s`}).then(() => 'The cooldown is set.'),
    };
  },
});

/** @type {(id: string) => Control} */
export const liftCooldown = (id) => ({
  title: ['Lift the cooldown of ', name(id)], verb: 'Lift it', readers: forTheRecord,
  async plan(_, signal) {
    const {player, now} = await search({player_id: id}, signal);
    if (!player?.cooldown_until) return {effect: ['It has ended already.']};
    return {
      effect: [
        say(html('strong', {}, `It has ${duration(between(now, player.cooldown_until))} left.`), ' Their earlier offences are forgiven too, so their next cooldown is the shortest.'),
        player.ban && say('Their ban stays.'),
      ],
      send: (reason) => change('DELETE', ['players', id, 'cooldown'], {reason}).then(() => 'The cooldown is lifted.'),
    };
  },
});

/** @param {RefundPreview} preview */
function refunds({losses, matches, players, points: total}) {
  if (!matches) return [say('Nobody has a loss to them from that time to get back.')];
  return [
    say(html('strong', {}, `${plural(players, 'player gets', 'players get')} back up to ${count(Math.round(total))} rating points, from ${plural(matches, 'match', 'matches')}.`),
      ' Lifting the ban does not undo that.'),
    table(losses, [
      ['Match', 'code wraps', (loss) => name(shortened(loss.match_id))],
      ['Player', 'wraps', (loss) => name(loss.player_id)],
      ['Rating', 'number', (loss) => points(0, loss.points)],
    ]),
    say(quiet(losses.length === 100 && 'These are the newest 100. ', 'A loss from before a reset comes back in part.')),
  ];
}

/** @type {(id: string, first: [value: 'same', text: string][]) => Omit<Control, 'title' | 'verb'>} */
const banning = (id, first) => ({
  readers: forPlayers,
  fields: [
    {name: 'length', label: 'For', options: [...first, ...options([[day, '1 day'], [7 * day, '7 days'], [30 * day, '30 days'], [0, 'Ever']])]},
    {name: 'back', label: 'Refund their opponents', options: options([[0, 'No'], [day, 'For the last day'], [7 * day, 'For the last 7 days'], [30 * day, 'For the last 30 days'], [365 * day, 'For the last year']])},
  ],
  async plan({length, back}, signal) {
    const {player, now} = await search({player_id: id}, signal);
    const present = player?.ban;
    if (length === 'same' && !present) return {effect: ['It has ended already.']};
    const until = length === 'same' ? present?.until : Number(length) ? after(now, Number(length)) : undefined;
    const since = Number(back) ? after(now, -back) : undefined;
    return {
      effect: [
        say(html('strong', {}, `They cannot queue${until ? ` until ${dayAndTime(until)}` : ' again'}, and leave every leaderboard.`),
          present && ` It replaces their ban, which ${present.until ? `lasts until ${dayAndTime(present.until)}` : 'has no end'}.`),
        await interrupts(player, signal),
        since && refunds(await previewRefunds(id, since, signal)),
      ],
      async send(reason) {
        const reply = /** @type {{refunds: unknown[]}} */ (await change('PUT', ['players', id, 'ban'], {reason, until, refund_since: since}));
        return [name(id), ' is banned.', since && ` Losses in ${plural(reply.refunds.length, 'match', 'matches')} have been refunded.`];
      },
    };
  },
});

/** @type {(id: string) => Control} */
export const ban = (id) => ({title: ['Ban ', name(id)], verb: 'Ban', ...banning(id, [])});

/** @type {(id: string, until: Time | '') => Control} */
export const changeBan = (id, until) => ({
  title: ['Change the ban of ', name(id)], verb: 'Change it', ...banning(id, [['same', until ? `Until ${dayAndTime(until)}` : 'Ever, as now']]),
});

/** @type {(id: string) => Control} */
export const liftBan = (id) => ({
  title: ['Lift the ban of ', name(id)], verb: 'Lift it', readers: forTheRecord,
  async plan(_, signal) {
    const {player} = await search({player_id: id}, signal);
    if (!player?.ban) return {effect: ['It has ended already.']};
    return {
      effect: [
        say('They were banned for: ', name(player.ban.reason)),
        say(html('strong', {}, player.cooldown_until ? 'They are back on the leaderboards, and their cooldown stays.' : 'They can queue again, and are back on the leaderboards.'), ' Refunds stay.'),
      ],
      send: (reason) => change('DELETE', ['players', id, 'ban'], {reason}).then(() => 'The ban is lifted.'),
    };
  },
});
