// A playlist's past weeks: waits, quality and declines, and whether predicted chances came true.
/** @import {Chances, Group, Page, QueueHistory} from '../types.js' */
/** @import {Line} from '../charts.js' */
/** @import {Ruler, Scale} from '../scales.js' */
import {Failure, attempt, getQueueHistory, listQueues} from '../api.js';
import {legend, lineChart} from '../charts.js';
import {html} from '../dom.js';
import {clock, count, duration, epochSeconds, percent, plural, quality, secondsOf} from '../format.js';
import {address, card, choices, columns, empty, figures, heading, marks, name, notice, quiet, table, unread} from '../parts.js';
import {around, exact, shareSteps} from '../scales.js';
import {waits} from './trends.js';

const spans = [{days: '1', text: '1 day'}, {days: '7', text: '1 week'}, {days: '14', text: '2 weeks'}, {days: '28', text: '4 weeks'}];
const [hour, day] = [3600, 86_400];
const dayFormat = new Intl.DateTimeFormat('en-GB', {day: 'numeric', month: 'short', timeZone: 'UTC'});

/** @typedef {{scale: Scale, step: number, label: (x: number) => string, groups: {x: number, group: Group}[]}} Series */

/**
 * The API's hours are UTC's. Each goes where it begins on the reader's clock.
 * @param {QueueHistory} history
 * @returns {Series}
 */
function byHour({hours, as_of: now}) {
  const offset = -60 * new Date(now).getTimezoneOffset();
  const label = (/** @type {number} */ x) => new Date(1000 * x).toISOString().slice(11, 16);
  const groups = hours.map((group) => ({x: (Number(group.name) * hour + offset + day) % day, group})).sort((a, b) => a.x - b.x);
  return {scale: exact(0, day - hour / 4, {steps: [6 * hour], format: label}), step: hour, label, groups};
}

/**
 * @param {QueueHistory} history
 * @returns {Series}
 */
function byDay({days}) {
  const label = (/** @type {number} */ x) => dayFormat.format(1000 * x);
  const groups = days.map((group) => ({x: epochSeconds(group.name), group}));
  const last = groups[groups.length - 1].x;
  return {scale: exact(Math.min(groups[0].x, last - day), last, {steps: [day, 3 * day, 7 * day, 14 * day], format: label, most: 3}), step: day, label, groups};
}

/**
 * @param {string} by
 * @param {Series} series
 */
function charts(by, {scale, step, label, groups}) {
  /** @type {(title: string, measures: [string, (group: Group) => number | undefined][], ruler: Ruler, format: (value?: number) => string, reach: number[]) => Element} */
  const chart = (title, measures, ruler, format, reach) => {
    /** @type {Line[]} */
    const lines = measures.map(([text, value], m) => ({
      name: text, style: m ? 'second' : 'first', points: groups.map(({x, group}, i) => ({x, y: value(group), afterGap: x - groups[i - 1]?.x > 1.5 * step})),
    }));
    const readings = groups.map(({x, group}, i) =>
      [label(x), ...lines.map((line) => `${line.name.toLowerCase()} ${format(line.points[i].y)}`), plural(group.matches, 'match', 'matches')].join(' · '));
    const axes = {x: scale, y: around([...reach, ...lines.flatMap(({points}) => points.map(({y}) => y))], ruler)};
    return card(`${title} by ${by}`, lines.length > 1 && legend(lines), lineChart({label: `${title} by ${by}`, axes, lines, readings}));
  };
  return columns(
    chart('Wait', [['Median', (g) => secondsOf(g.median_wait)], ['p95', (g) => secondsOf(g.p95_wait)]], waits, duration, [0, 1]),
    chart('Quality', [['Mean', (g) => g.mean_quality]], {steps: shareSteps, format: quality}, quality, [0.8, 1]),
    chart('Declines', [['Declined', (g) => g.declined]], {steps: [0.01, 0.02, ...shareSteps], format: (share) => percent(share)}, (share) => percent(share, 1), [0, 0.02]));
}

/** @type {(title: string, nameless: string, groups: Group[]) => Element} */
const breakdown = (title, nameless, groups) => card(`By ${title.toLowerCase()}`, null, table(groups, [
  [title, 'wraps', (group) => (group.name ? name(group.name) : quiet(nameless))],
  ['Matches', 'number extra', (group) => count(group.matches)],
  ['Wait', 'number', (group) => duration(secondsOf(group.median_wait))],
  ['p95', 'number extra', (group) => duration(secondsOf(group.p95_wait))],
  ['Quality', 'number', (group) => quality(group.mean_quality)],
  ['Declines', 'number', (group) => percent(group.declined, 1)],
]));

/**
 * Two standard errors, which luck alone keeps about 19 bands in 20 within.
 * @param {Chances} band
 */
const withinLuck = ({predicted, won, sides}) => Math.abs(won - predicted) <= 2 * Math.sqrt(predicted * (1 - predicted) / sides) + 0.5 / sides;

/** @param {Chances[]} bands */
function calibration(bands) {
  const title = 'Did the predicted chances come true?';
  if (!bands.length) return card(title, null, empty('No results', 'This needs the results of matches that Lineup made.'));
  const ruler = {steps: shareSteps, format: (/** @type {number} */ share) => percent(share)};
  const scale = around(bands.flatMap(({predicted, won}) => [predicted, won]), ruler);
  /** @type {Line[]} */
  const lines = [
    {name: 'Won', style: 'first', points: bands.map(({predicted, won}) => ({x: predicted, y: won}))},
    {name: 'As predicted', style: 'faint', points: bands.map(({predicted}) => ({x: predicted, y: predicted}))},
  ];
  const readings = bands.map(({predicted, won, sides}) => `given ${percent(predicted)} · won ${percent(won)} · ${plural(sides, 'side')}`);
  return card(title, legend(lines),
    html('p', {class: 'quiet'}, 'Sides are grouped by the chance of coming first that they were given. If ratings are right, each group wins that often.'),
    columns(
      lineChart({label: 'Wins by predicted chance', axes: {x: scale, y: scale}, lines, readings, marks: bands.map(({predicted, won}) => ({x: predicted, y: won, style: 'first'}))}),
      table(bands, [
        ['Given', 'number', (band) => percent(band.predicted)],
        ['Won', 'number', (band) => percent(band.won)],
        ['Sides', 'number', (band) => count(band.sides)],
        ['The gap is', 'wraps', (band) => (withinLuck(band) ? quiet('within luck') : html('span', {class: 'change warn'}, 'more than luck'))],
      ])));
}

/** @param {QueueHistory} history */
function report(history) {
  const {overall, matches_found: found, matches_read: read} = history;
  if (!read) return [card('Matches', null, empty('No matches', 'None that Lineup found ended in this time.'))];
  return [
    figures([
      ['Matches', count(overall.matches), `started, of ${count(found)} found`],
      ['Median wait', duration(secondsOf(overall.median_wait))],
      ['p95 wait', duration(secondsOf(overall.p95_wait))],
      ['Mean quality', quality(overall.mean_quality), '1 is an even match'],
      ['Declines', percent(overall.declined, 1), 'of players offered a match'],
    ]),
    charts('hour', byHour(history)),
    charts('day', byDay(history)),
    html('div', {class: 'columns wide'}, breakdown('Region', 'Any', history.regions), breakdown('Tier', 'No tier', history.tiers)),
    calibration(history.calibration),
    html('p', {class: 'caption'}, `As of ${clock(epochSeconds(history.as_of))}. `, read < found && `From a sample of ${count(read)} of the ${count(found)} matches. `,
      'Hours are by your clock, and days by UTC. Private matches are left out.'),
  ];
}

/**
 * @param {string} id A playlist's, or empty for the first.
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function historyPage(id, options) {
  const days = options.get('days') ?? '14';
  return {
    title: 'History',
    every: 30,
    async read(signal) {
      const playlists = (await listQueues(signal)).queues.map((queue) => queue.playlist.id);
      const playlist = id || playlists[0];
      const history = await attempt(getQueueHistory(playlist, days, signal));
      if (history instanceof Failure && history.status === 404) throw history;
      return [
        heading({
          kind: 'History', title: name(playlist),
          tools: marks(
            choices('Playlist', playlists.map((one) => ({text: one, href: address('history', one, {days}), chosen: one === playlist}))),
            choices('Span', spans.map((span) => ({text: span.text, href: address('history', playlist, {days: span.days}), chosen: span.days === days})))),
        }),
        ...(history instanceof Failure
          ? [card('Matches', null, history.reason === 'HISTORY_TOO_SLOW' ? notice('warn', 'The archive took too long over this. A shorter span may be quicker.') : unread(history))]
          : report(history)),
      ];
    },
  };
}
