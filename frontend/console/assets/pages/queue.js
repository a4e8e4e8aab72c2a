// One queue: its past, who is in it, and who has just left it for a match.
/** @import {Page, Playlist, QueueReport, Target, Waiting} from '../types.js' */
import {getQueue, listTroubles} from '../api.js';
import {bar, legend, scatter} from '../charts.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {between, blank, count, duration, moment, plural, quality, rating, secondsOf, words} from '../format.js';
import {address, badge, card, choices, columns, empty, figures, heading, link, marks, name, notice, quiet, shortLink, stack, table} from '../parts.js';
import {around, exact, numberSteps} from '../scales.js';
import {queueMarks} from './queues.js';
import {trends, waits} from './trends.js';
import {drainNotices, troubleNotices} from './troubles.js';

const spans = [{id: '', text: '15 min', seconds: 900}, {id: '1h', text: '1 hour', seconds: 3600}, {id: '6h', text: '6 hours', seconds: 21_600}];

/** @type {{id: string, text: string, compare: (a: Waiting, b: Waiting) => number}[]} */
const orders = [
  {id: '', text: 'Oldest', compare: () => 0},
  {id: 'highest', text: 'Rating ↓', compare: (a, b) => b.rating - a.rating},
  {id: 'lowest', text: 'Rating ↑', compare: (a, b) => a.rating - b.rating},
];

/** How many rows a table has, until the reader asks for all. */
const fewRows = 8;

/** @param {QueueReport} report */
function whoWaits({waiting, sampled, now}) {
  if (!waiting.length) return card('Who is waiting, by rating', null, empty('Nobody is waiting', 'Each ticket will be a dot here, placed by its rating and its wait.'));
  const dots = waiting.map((ticket) => ({
    x: ticket.rating,
    y: between(ticket.queued_at, now),
    radius: Math.min(9, (waiting.length > 150 ? 2 : 3.5) + 1.5 * ticket.party_size),
    style: ticket.party_size > 1 ? 'second' : 'first',
    href: address('tickets', ticket.ticket_id),
    title: `${ticket.player_id}${ticket.party_size > 1 ? ` and ${ticket.party_size - 1} more` : ''}, rated ${rating(ticket.rating)}`,
  }));
  const hundreds = dots.map(({x}) => x / 100);
  const [low, high] = [100 * Math.floor(Math.min(...hundreds) - 0.5), 100 * Math.ceil(Math.max(...hundreds) + 0.5)];
  const axes = {
    x: exact(low, high, {steps: numberSteps, format: rating, most: 6}),
    y: around([0, 10, ...dots.map(({y}) => y)], waits),
  };
  return card('Who is waiting, by rating', legend([{name: 'Solo', style: 'first'}, {name: 'Party', style: 'second'}]),
    scatter('Waiting tickets, by rating and by wait', axes, dots),
    html('p', {class: 'caption'}, 'Each dot is a ticket. The higher it is, the longer it has waited. ',
      sampled && `This is a sample of ${plural(waiting.length, 'ticket')}: the oldest, and others from all along the queue.`));
}

/** @param {Playlist} playlist */
function rolesCard({roles, autofill_after: autofill, players_waiting: waiting}) {
  return card('Roles', autofill && quiet(`Anybody may be given any role after ${duration(secondsOf(autofill))}`),
    table(roles, [
      ['Role', 'wraps', (role) => html('span', {class: 'marks'}, name(role.name), role.scarce && badge('Scarce', 'warn'))],
      ['Share of the queue', 'plot extra', (role) => bar(Math.min(1, role.players_willing / Math.max(1, waiting)), role.scarce ? 'second' : 'first')],
      ['Will play it', 'number', (role) => count(role.players_willing)],
      ['Seats', 'number', (role) => count(role.seats)],
    ]));
}

/**
 * @param {string} id
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function queuePage(id, options) {
  const span = spans.find((one) => one.id === options.get('span')) ?? spans[0];
  const order = orders.find((one) => one.id === options.get('order')) ?? orders[0];
  const all = options.has('all');
  /** @type {(change: Record<string, string>) => string} */
  const withOption = (change) => address('queues', id, {...Object.fromEntries(options), ...change});
  /** @type {(rows: number) => Element | false} */
  const more = (rows) => rows > fewRows && html('a', {class: 'more', href: withOption({all: all ? '' : 'yes'})}, all ? 'Show fewer' : `Show all ${rows}`);
  const shownRows = all ? Infinity : fewRows;

  /** @type {(report: QueueReport) => Element} */
  const tickets = ({waiting, sampled, now}) => card(sampled ? 'Tickets in the sample' : 'Tickets',
    choices('Order', orders.map((one) => ({text: one.text, href: withOption({order: one.id}), chosen: one === order}))),
    !waiting.length ? empty('No tickets', 'They are listed while they search.') : table(waiting.toSorted(order.compare).slice(0, shownRows), [
      ['Ticket', '', (t) => shortLink('tickets', t.ticket_id)],
      ['Player', 'wraps', (t) => [link('players', t.player_id), t.party_size > 1 && quiet(` +${t.party_size - 1}`)]],
      ['Region', 'extra', (t) => name(t.region || blank)],
      ['Rating', 'number', (t) => rating(t.rating)],
      ['Waited', 'number', (t) => duration(between(t.queued_at, now))],
    ]),
    more(waiting.length));

  /** @type {(report: QueueReport) => Element} */
  const matches = ({sent, now}) => card('Latest matches', null,
    !sent.length ? empty('No matches yet', 'They are listed as they start.') : table(sent.slice(0, shownRows), [
      ['Match', '', (m) => [m.match_id ? shortLink('matches', m.match_id) : blank, m.backfill && ' ', m.backfill && badge('Backfill', 'busy')]],
      ['Sent', 'extra', (m) => moment(m.at, now)],
      ['Rating', 'number', (m) => rating(m.rating)],
      ['Quality', 'number', (m) => (m.backfill ? blank : quality(m.quality))],
      ['Waited', 'number', (m) => duration(secondsOf(m.longest_wait))],
    ]),
    more(sent.length));

  /** @type {(target: Target) => Element} */
  const windows = ({wait, kinds}) => card('Skill windows now', quiet(`For 95% of tickets to match within ${duration(secondsOf(wait))}`),
    !kinds.length ? empty('No traffic yet', 'Windows are measured from the tickets that come.') : table(kinds.slice(0, shownRows), [
      ['Tickets', 'wraps', (k) => html('span', {class: 'marks'},
        name([k.region, k.match_on, k.party_size > 1 ? `party of ${k.party_size}` : 'solo', k.roles.join(' or ')].filter(Boolean).join(' · ')),
        k.out_of_reach && badge(words(k.out_of_reach), 'warn'))],
      ['A minute', 'number extra', (k) => count(k.tickets_per_minute)],
      ['Median rating', 'number extra', (k) => rating(k.rating)],
      ['At first', 'number', (k) => `±${rating(k.window_at_start)}`],
      ['At the target', 'number', (k) => `±${rating(k.window_at_target)}`],
      ['For the rarest', 'number extra', (k) => `±${rating(k.widest_at_target)}`],
    ]),
    more(kinds.length));

  return {
    title: id,
    every: 2,
    async read(signal) {
      const [report, {troubles}] = await Promise.all([getQueue(id, span.seconds, signal), listTroubles(id, signal)]);
      const {playlist, overall, target, longest_wait: longest} = report.queue;
      const lately = `last ${span.text}`;
      return [
        heading({
          kind: 'Queue', title: name(id), marks: queueMarks(report.queue, troubles), about: playlist.description && name(playlist.description),
          tools: marks(
            playlist.paused_because ? control('resume', id, 'Resume') : control('pause', id, 'Pause'),
            control('cancelQueue', id, 'Cancel tickets'),
            choices('Span', [
              ...spans.map((one) => ({text: one.text, href: withOption({span: one.id}), chosen: one === span})),
              {text: 'Weeks', href: address('history', id), chosen: false},
            ])),
        }),
        stack(
          troubleNotices(troubles),
          playlist.paused_because && notice('warn', 'This playlist is paused: ', name(playlist.paused_because)),
          playlist.closed && notice('plain', 'This playlist is closed by its schedule, and ', playlist.opens_at ? `opens at ${moment(playlist.opens_at, report.now)}.` : 'does not open again.'),
          drainNotices(report.regions),
          target?.out_of_reach && !playlist.paused_because && notice('warn', `The target wait of ${duration(secondsOf(target.wait))} is out of reach. `, target.message)),
        figures([
          ['Players waiting', count(playlist.players_waiting), 'now'],
          ['Longest wait', duration(secondsOf(longest)), 'now'],
          ['Median wait', duration(secondsOf(overall?.median_wait)), lately],
          ['p95 wait', duration(secondsOf(overall?.p95_wait)), lately],
          ['Mean quality', quality(overall?.mean_quality), '1 is an even match'],
          ['Matches', count(overall?.matches_per_minute ?? 0), 'a minute'],
        ]),
        trends(report.queue, report.now),
        whoWaits(report),
        target && windows(target),
        playlist.roles.length > 0 && rolesCard(playlist),
        columns(tickets(report), matches(report)),
      ];
    },
  };
}
