// Every queue at a glance.
/** @import {Page, Queue, Time} from '../types.js' */
import {listQueues, listRegions} from '../api.js';
import {html} from '../dom.js';
import {count, duration, plural, quality, secondsOf, shape} from '../format.js';
import {badge, figures, heading, link, name, notice, quiet} from '../parts.js';
import {depthSparkline} from './trends.js';

/** @type {(queue: Queue) => Element} */
export const queueMarks = ({playlist, target}) => html('span', {class: 'marks'},
  badge(shape(playlist.teams), 'plain'), playlist.ranked && badge('Ranked', 'plain'), playlist.paused_because && badge('Paused', 'warn'),
  playlist.closed && badge('Closed', 'plain'),
  playlist.roles.filter((role) => role.scarce).map((role) => badge(`Needs ${role.name}`, 'warn')),
  target?.out_of_reach && !playlist.paused_because && badge('Target out of reach', 'warn'));

/**
 * @param {Queue} queue
 * @param {Time} now
 */
function tile(queue, now) {
  const {playlist, overall} = queue;
  return html('section', {class: 'card tile'},
    html('header', {}, html('h2', {}, link('queues', playlist.id)), queueMarks(queue)),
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

/** @returns {Page} */
export function queuesPage() {
  return {
    title: 'Queues',
    every: 2,
    async read(signal) {
      const [{queues, now}, {regions}] = await Promise.all([listQueues(signal), listRegions(signal)]);
      const waiting = queues.reduce((sum, queue) => sum + queue.playlist.players_waiting, 0);
      const drained = regions.filter((region) => region.drained_because);
      return [
        heading({title: 'Queues', about: `${count(waiting)} waiting in ${plural(queues.length, 'playlist')}. Waits and quality are of the last 15 minutes.`}),
        html('div', {class: 'stack'}, drained.map((region) => notice('warn', 'The region ', name(region.id), ' is drained: ', name(region.drained_because)))),
        html('div', {class: 'tiles'}, queues.map((queue) => tile(queue, now))),
      ];
    },
  };
}
