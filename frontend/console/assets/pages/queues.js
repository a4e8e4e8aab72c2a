// Every queue at a glance.
/** @import {Page, Queue, Region, Time, Trouble} from '../types.js' */
import {listQueues, listTroubles} from '../api.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {count, duration, plural, quality, secondsOf, shape} from '../format.js';
import {badge, card, figures, heading, link, marks, name, quiet, stack, table} from '../parts.js';
import {depthSparkline} from './trends.js';
import {drainNotices, troubleBadges, troubleNotices} from './troubles.js';

/** @type {(queue: Queue, troubles: Trouble[]) => Element} */
export const queueMarks = ({playlist, target}, troubles) => marks(
  badge(shape(playlist.teams), 'plain'), playlist.ranked && badge('Ranked', 'plain'), playlist.paused_because && badge('Paused', 'warn'),
  playlist.closed && badge('Closed', 'plain'), troubleBadges(playlist.id, troubles),
  playlist.roles.filter((role) => role.scarce).map((role) => badge(`Needs ${role.name}`, 'warn')),
  target?.out_of_reach && !playlist.paused_because && badge('Target out of reach', 'warn'));

/**
 * @param {Queue} queue
 * @param {Time} now
 * @param {Trouble[]} troubles
 */
function tile(queue, now, troubles) {
  const {playlist, overall} = queue;
  return html('section', {class: 'card tile'},
    html('header', {}, html('h2', {}, link('queues', playlist.id)), queueMarks(queue, troubles)),
    html('p', {class: 'quiet'}, name(playlist.paused_because || playlist.description)),
    html('p', {class: 'depth'},
      html('strong', {}, count(playlist.players_waiting)),
      quiet('waiting', queue.longest_wait && `, the longest for ${duration(secondsOf(queue.longest_wait))}`)),
    depthSparkline(queue, now),
    figures([
      ['Median wait', duration(secondsOf(overall?.median_wait))],
      ['p95', duration(secondsOf(overall?.p95_wait))],
      ['Quality', quality(overall?.mean_quality)],
      ['Matches', [count(overall?.matches_per_minute ?? 0), quiet('/min')]],
    ]));
}

/** @type {(regions: Region[]) => Element} */
const regionsCard = (regions) => card('Regions', null, table(regions, [
  ['Region', 'wraps', (region) => name(region.id)],
  ['State', 'wraps', ({drained_because: because}) => (because ? marks(badge('Drained', 'warn'), name(because)) : badge('Open', 'good'))],
  ['', 'number', ({id, drained_because: because}) => (because ? control('reopen', id, 'Reopen', {label: `Reopen ${id}`}) : control('drain', id, 'Drain', {label: `Drain ${id}`}))],
]));

/** @returns {Page} */
export function queuesPage() {
  return {
    title: 'Queues',
    every: 2,
    async read(signal) {
      const [{queues, players_waiting: waiting, now, regions}, {troubles}] = await Promise.all([listQueues(signal), listTroubles('', signal)]);
      return [
        heading({title: 'Queues', about: `${count(waiting)} waiting in ${plural(queues.length, 'playlist')}. Waits and quality are of the last 15 minutes.`}),
        stack(troubleNotices(troubles.filter((one) => !one.playlist)), drainNotices(regions)),
        html('div', {class: 'tiles'}, queues.map((queue) => tile(queue, now, troubles))),
        regions.length > 0 && regionsCard(regions),
      ];
    },
  };
}
