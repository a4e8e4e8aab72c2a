// Draws charts. Everything is placed in percentages, so a chart fits any width without being measured.
/** @import {Content} from './types.js' */
/** @import {Scale} from './scales.js' */
import {html, svg} from './dom.js';

/** @typedef {{x: number, y: number | undefined, afterGap?: boolean}} Point */
/** @typedef {{name: string, style: 'first' | 'second' | 'faint', points: Point[], filled?: boolean}} Line */
/** @typedef {{x: number, y?: number, style: string, text?: string}} Mark A dot, or with no `y` a line from top to bottom. */
/** @typedef {{from: number, to: number, name: string}} Stretch */
/** @typedef {{x: Scale, y: Scale}} Axes */

/** @type {(axes: Axes, point: {x: number, y: number}) => [number, number]} */
const spot = (axes, {x, y}) => [axes.x.place(x), 100 - axes.y.place(y)];

/** @type {(...shapes: Content[]) => Element} Lets paths, which take no percentages, stretch with the chart. */
const stretched = (...shapes) => svg('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none', width: '100%', height: '100%'}, ...shapes);

/**
 * A line joins the known values, and breaks where there is a gap in the record.
 * @param {Axes} axes
 * @param {Line} line
 */
function drawLine(axes, {style, points, filled}) {
  /** @type {[number, number][][]} */
  const runs = [[]];
  for (const {x, y, afterGap} of points) {
    if (afterGap) runs.push([]);
    if (y !== undefined) runs[runs.length - 1].push(spot(axes, {x, y}));
  }
  const drawn = runs.filter((run) => run.length);
  return svg('g', {class: style},
    filled && svg('path', {class: 'area', d: drawn.map((run) => `M${run[0][0]},100L${run.join('L')}V100Z`).join('')}),
    svg('path', {class: 'line', d: drawn.filter((run) => run.length > 1).map((run) => `M${run.join('L')}`).join('')}),
    svg('path', {class: 'line lone', d: drawn.filter((run) => run.length === 1).map((run) => `M${run[0]}h0.001`).join('')}));
}

/** @param {Axes} axes */
function drawAxes({x, y}) {
  return svg('g', {class: 'axes', 'aria-hidden': 'true'},
    y.ticks.map(({value, label}) => {
      const level = `${100 - y.place(value)}%`;
      return [svg('line', {x1: 0, x2: '100%', y1: level, y2: level}), svg('text', {x: -8, y: level, dy: 4, 'text-anchor': 'end'}, label)];
    }),
    x.ticks.map(({value, label}) => {
      const place = x.place(value);
      return svg('text', {x: `${place}%`, y: '100%', dy: 20, 'text-anchor': place > 95 ? 'end' : place < 1 ? 'start' : 'middle'}, label);
    }));
}

/**
 * A probe is a strip of the chart that shows its values when it is pointed at, or chosen with the arrow keys.
 * @param {Axes} axes
 * @param {Line[]} lines
 * @param {string[]} readings
 */
function drawProbes(axes, lines, readings) {
  const places = lines[0].points.map(({x}) => axes.x.place(x));
  return svg('g', {}, places.map((place, i) => {
    const [left, right] = [i ? (places[i - 1] + place) / 2 : 0, i + 1 < places.length ? (place + places[i + 1]) / 2 : 100];
    return svg('g', {class: 'probe'},
      svg('rect', {x: `${left}%`, width: `${right - left}%`, height: '100%'}),
      svg('line', {x1: `${place}%`, x2: `${place}%`, y2: '100%'}),
      lines.map(({style, points: {[i]: {y}}}) =>
        y !== undefined && svg('circle', {class: style, cx: `${place}%`, cy: `${100 - axes.y.place(y)}%`, r: 4})),
      svg('text', {x: '100%', y: -10, 'text-anchor': 'end'}, readings[i]));
  }));
}

/** @type {(axes: Axes, marks: Mark[]) => Element} */
const drawMarks = (axes, marks) => svg('g', {}, marks.map(({x, y, style, text}) => {
  const place = axes.x.place(x);
  if (y !== undefined) return svg('circle', {class: `mark ${style}`, cx: `${place}%`, cy: `${100 - axes.y.place(y)}%`, r: 4.5});
  return svg('g', {class: `mark ${style}`},
    svg('line', {x1: `${place}%`, x2: `${place}%`, y2: '100%'}),
    svg('text', {x: `${place}%`, y: 12, dx: place > 75 ? -4 : 4, 'text-anchor': place > 75 ? 'end' : 'start'}, text));
}));

/** @type {(axes: Axes, stretches: Stretch[]) => Element} Each is HTML, since SVG cannot shorten a name that is too long for it. */
const drawStretches = ({x}, stretches) => svg('g', {transform: 'translate(0 28)'}, stretches.map(({from, to, name}) =>
  svg('foreignObject', {x: `${x.place(from)}%`, y: '100%', width: `${x.place(to) - x.place(from)}%`, height: 18},
    html('div', {class: 'stretch', title: name}, html('span', {}, name)))));

/**
 * @param {object} chart
 * @param {string} chart.label
 * @param {Axes} chart.axes
 * @param {Line[]} chart.lines They have points at the same places.
 * @param {string[]} chart.readings The values at each place, in words.
 * @param {{x: number, low: number, high: number}[]} [chart.band]
 * @param {Mark[]} [chart.marks]
 * @param {Stretch[]} [chart.stretches] Named stretches of the x axis, drawn under it.
 */
export function lineChart({label, axes, lines, readings, band, marks = [], stretches = []}) {
  const outline = band && [...band.map(({x, high}) => spot(axes, {x, y: high})), ...band.map(({x, low}) => spot(axes, {x, y: low})).reverse()];
  return html('div', {class: stretches.length ? 'chart stretched' : 'chart', tabindex: 0, role: 'img', 'aria-label': `${label}. The latest: ${readings.at(-1)}`},
    svg('svg', {},
      drawAxes(axes),
      stretched(outline && svg('path', {class: 'area first', d: `M${outline.join('L')}Z`}), lines.map((line) => drawLine(axes, line)).reverse()),
      drawMarks(axes, marks),
      drawStretches(axes, stretches),
      drawProbes(axes, lines, readings)));
}

/** @type {(keys: {name: string, style: string}[]) => Element} */
export const legend = (keys) => html('ul', {class: 'legend'}, keys.map(({name, style}) => html('li', {class: style}, name)));

/** @type {(axes: Axes, line: Line) => Element} */
export const sparkline = (axes, line) => html('div', {class: 'sparkline', 'aria-hidden': 'true'}, stretched(drawLine(axes, line)));

/**
 * Its dots are for the pointer. The same links must be in a table, for the keyboard.
 * @param {string} label
 * @param {Axes} axes
 * @param {{x: number, y: number, radius: number, style: string, href: string, title: string}[]} dots
 */
export function scatter(label, axes, dots) {
  return html('div', {class: 'chart tall', role: 'img', 'aria-label': label}, svg('svg', {},
    drawAxes(axes),
    svg('g', {'data-moving': ''}, dots.map((dot) => {
      const [x, y] = spot(axes, dot);
      return svg('a', {href: dot.href, tabindex: -1},
        svg('title', {}, dot.title), svg('circle', {class: `dot ${dot.style}`, cx: `${x}%`, cy: `${y}%`, r: dot.radius}));
    }))));
}

/** @type {(share: number, style: string) => Element} */
export const bar = (share, style) =>
  svg('svg', {class: `meter ${style}`, 'aria-hidden': 'true'}, svg('rect', {width: `${100 * share}%`, height: '100%', rx: 3}));

/** @type {(scale: Scale, low: number, middle: number, high: number) => Element} */
export const interval = ({place}, low, middle, high) => svg('svg', {class: 'interval first', 'aria-hidden': 'true'},
  svg('line', {x1: `${place(low)}%`, x2: `${place(high)}%`, y1: '50%', y2: '50%'}), svg('circle', {cx: `${place(middle)}%`, cy: '50%', r: 4}));

/**
 * Moves along the focused chart with the arrow keys, Home and End.
 * @param {KeyboardEvent} event
 */
export function steerChart(event) {
  const chart = event.target;
  if (!(chart instanceof Element) || !chart.matches('.chart') || event.altKey || event.metaKey) return;
  const probes = [...chart.querySelectorAll('.probe')];
  const at = probes.findIndex((probe) => probe.hasAttribute('data-chosen'));
  const last = probes.length - 1;
  const next = {ArrowLeft: at < 0 ? last : Math.max(at - 1, 0), ArrowRight: at < 0 ? last : Math.min(at + 1, last), Home: 0, End: last}[event.key];
  if (next === undefined) return;
  event.preventDefault();
  probes.forEach((probe, i) => probe.toggleAttribute('data-chosen', i === next));
}
