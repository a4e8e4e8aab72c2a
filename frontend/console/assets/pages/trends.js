// A queue over time.
/** @import {Period, Queue, Time} from '../types.js' */
/** @import {Line} from '../charts.js' */
/** @import {Ruler} from '../scales.js' */
import {legend, lineChart, sparkline} from '../charts.js';
import {clock, count, duration, epochSeconds, quality, secondsOf} from '../format.js';
import {card, columns, empty} from '../parts.js';
import {around, exact, numberSteps, secondSteps, shareSteps} from '../scales.js';

/** @typedef {[name: string, value: (period: Period) => number | undefined]} Measure */

/** The fewest seconds that a chart spans. */
const shortest = 60;

/** @type {(queue: Queue, now: Time) => import('../scales.js').Scale} It begins where the record does. */
function timeAxis(queue, now) {
  const end = Math.max(epochSeconds(now), ...queue.periods.map((period) => epochSeconds(period.start)));
  const start = Math.min(end - shortest, ...queue.periods.map((period) => epochSeconds(period.start)));
  const minutes = secondSteps.filter((step) => step >= 60);
  return exact(start, end, {steps: minutes, format: (at) => clock(at).slice(0, 5)});
}

/** @type {(queue: Queue, measures: Measure[]) => Line[]} */
function linesOf(queue, measures) {
  const starts = queue.periods.map((period) => epochSeconds(period.start));
  const step = secondsOf(queue.step) ?? 0;
  return measures.map(([name, value], m) => ({
    name,
    style: m ? 'second' : 'first',
    filled: measures.length === 1,
    points: queue.periods.map((period, i) => ({x: starts[i], y: value(period), afterGap: starts[i] - starts[i - 1] > 1.5 * step})),
  }));
}

/** @type {Measure} */
const depth = ['Players', (period) => period.players_waiting];
/** @type {Ruler} */
const players = {steps: numberSteps, format: (value) => value.toLocaleString('en', {notation: 'compact'})};

/**
 * @param {Queue} queue
 * @param {Time} now
 */
export function depthSparkline(queue, now) {
  const [line] = linesOf(queue, [depth]);
  return sparkline({x: timeAxis(queue, now), y: around([0, 4, ...line.points.map(({y}) => y)], players)}, line);
}

/**
 * @param {Queue} queue
 * @param {Time} now
 */
export function trends(queue, now) {
  /** @type {(title: string, measures: Measure[], ruler: Ruler, format: (value?: number) => string, reach: number[]) => Element} */
  const chart = (title, measures, ruler, format, reach) => {
    const lines = linesOf(queue, measures);
    const values = lines.flatMap(({points}) => points.map(({y}) => y));
    if (!values.length) return card(title, null, empty('No samples yet', 'The leading director takes one every 5 seconds.'));
    if (values.every((value) => value === undefined)) return card(title, null, empty('No matches', 'None started in this time.'));
    const readings = lines[0].points.map(({x}, i) => [clock(x), ...lines.map(({name, points}) => `${name.toLowerCase()} ${format(points[i].y)}`)].join(' · '));
    const axes = {x: timeAxis(queue, now), y: around([...reach, ...values], ruler)};
    return card(title, lines.length > 1 && legend(lines), lineChart({label: `${title} over time`, axes, lines, readings}));
  };
  return columns(
    chart('Players waiting', [depth], players, count, [0, 4]),
    chart('Wait', [['Median', (p) => secondsOf(p.median_wait)], ['p95', (p) => secondsOf(p.p95_wait)]], waits, duration, [0, 1]),
    chart('Match quality', [['Mean', (p) => p.mean_quality], ['Lowest', (p) => p.lowest_quality]], {steps: shareSteps, format: quality}, quality, [0.8, 1]));
}

/** @type {Ruler} A label has one unit, so that it fits beside the axis. */
export const waits = {steps: secondSteps, format: (seconds) => (seconds % 60 && seconds < 600 ? `${seconds}s` : seconds % 3600 ? `${seconds / 60}m` : duration(seconds))};
