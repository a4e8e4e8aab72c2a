// What operators have done.
/** @import {Act, Content, Page} from '../types.js' */
/** @import {Tone} from '../parts.js' */
import {Failure, attempt, listActs} from '../api.js';
import {html} from '../dom.js';
import {dayAndTime, plural, rating, words} from '../format.js';
import {paging} from '../paging.js';
import {badge, card, empty, heading, link, marks, name, shortLink, table, unread} from '../parts.js';

/** @type {Record<string, [text: string, tone: Tone] | undefined>} */
const actions = {
  PAUSE_PLAYLIST: ['Paused', 'warn'], RESUME_PLAYLIST: ['Resumed', 'good'], DRAIN_REGION: ['Drained', 'warn'], REOPEN_REGION: ['Reopened', 'good'],
  CANCEL_TICKETS: ['Cancelled', 'warn'], SET_COOLDOWN: ['Cooldown set', 'warn'], LIFT_COOLDOWN: ['Cooldown lifted', 'good'],
  BAN_PLAYER: ['Banned', 'bad'], LIFT_BAN: ['Ban lifted', 'good'], VOID_RESULT: ['Voided', 'warn'], START_SEASON: ['New season', 'busy'],
  CANCEL_SEASON: ['Season called off', 'plain'], SET_RATING: ['Rating set', 'busy'], ERASE_PLAYER: ['Player erased', 'plain'],
};

/** @type {Record<string, ((value: string) => string) | undefined>} In the order in which they read. */
const details = {
  tickets: (value) => plural(Number(value), 'ticket'), season: (value) => `season ${value}`, start: (value) => `from ${dayAndTime(value)}`,
  keep: (value) => `keeping ${value}`, rating: (value) => `rating ${rating(Number(value))}`, deviation: (value) => `deviation ${rating(Number(value))}`,
  volatility: (value) => `volatility ${Number(Number(value).toPrecision(3))}`, games: (value) => plural(Number(value), 'game'),
  revision: (value) => (Number(value) ? `revision ${value}` : 'the first result'),
  until: (value) => `until ${dayAndTime(value)}`, refund_since: (value) => `with refunds from ${dayAndTime(value)}`,
};

/** The most tickets that an act links to. */
const mostLinked = 3;

/**
 * @param {Act} act
 * @param {boolean} named Whether to name its player.
 * @returns {Content}
 */
function what(act, named) {
  const [text, tone] = actions[act.action] ?? [words(act.action), 'plain'];
  const more = Object.entries(details).flatMap(([key, inWords]) => (act.details[key] && inWords?.(act.details[key])) || []);
  return [
    marks(badge(text, tone), named && act.player_id && link('players', act.player_id), act.match_id && shortLink('matches', act.match_id, act.playlist),
      act.playlist && link('queues', act.playlist), act.region && name(act.region),
      act.details.ticket_ids?.split(' ').slice(0, mostLinked).map((id) => shortLink('tickets', id))),
    html('span', {class: 'note'}, more.join(', ')),
  ];
}

/** @type {(acts: Act[], named: boolean) => Element} */
export const actsTable = (acts, named) => table(acts, [
  ['When', 'extra', (act) => [dayAndTime(act.at), html('span', {class: 'note'}, 'by ', name(act.by))]],
  ['What', 'wraps', (act) => what(act, named)],
  ['Reason', 'wraps', (act) => [name(act.reason), html('span', {class: 'note instead'}, `${dayAndTime(act.at)}, by `, name(act.by))]],
]);

/**
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function actsPage(options) {
  const pages = paging('acts', '', options, 'from', 25);
  return {
    title: 'Acts',
    place: String(options),
    every: 2,
    async read(signal) {
      const page = await attempt(listActs('', pages.query, signal));
      return [
        heading({title: 'Operators’ acts', about: 'Every use of a control, here or through the API, with the key that was used.'}),
        card('Newest first', null, page instanceof Failure ? unread(page) : [
          page.acts.length ? actsTable(page.acts, true) : empty('No acts yet', 'Pauses, drains, bans, voids and the rest are listed here.'),
          pages.links(page),
        ]),
      ];
    },
  };
}
