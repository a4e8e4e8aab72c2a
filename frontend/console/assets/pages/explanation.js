// Why a ticket is waiting.
/** @import {Explanation} from '../types.js' */
import {Failure, search} from '../api.js';
import {bar} from '../charts.js';
import {html} from '../dom.js';
import {capitalised, clock, count, epochSeconds, quality, rating, words} from '../format.js';
import {againButton, badge, card, columns, commas, facts, link, name, notice, quiet, stack, stateBadge} from '../parts.js';

// An explanation is a whole pass. The page rests a hundred times as long as one took, so it costs a large pool little.
const restFactor = 100;
const shortestRest = 4000;

/** @type {Map<string, string>} */
const ruleNames = new Map([['taken', 'In other matches'], ['match_on', 'Other attributes'], ['skill', 'Outside the window'], ['latency', 'No shared region']]);

// The blockers that an operator has set, and can lift.
const controlNames = new Map([['paused', 'Paused'], ['region_drained', 'Region drained']]);

/** @param {Explanation} explanation */
function funnel({removed, candidates, blocker}) {
  const rows = [
    ...removed.map(({rule, tickets}) => ({text: ruleNames.get(rule) ?? words(rule), tickets, style: rule === blocker ? 'second' : 'faint'})),
    {text: 'Still candidates', tickets: candidates, style: 'first'},
  ];
  const total = rows.reduce((sum, row) => sum + row.tickets, 0);
  return html('div', {},
    html('h3', {}, total ? 'The other tickets' : 'There are no other tickets'),
    total > 0 && html('ul', {class: 'funnel'}, rows.map(({text, tickets, style}) =>
      html('li', {}, html('span', {}, text), bar(tickets / total, style), html('strong', {}, count(tickets))))));
}

/** @param {Explanation} explanation */
function explained(explanation) {
  const {playlist, summary, outlook, window, ceiling, floor, regions, blocker, held_until: held, breach, lacking_roles: lacking} = explanation;
  const control = controlNames.get(blocker);
  return html('div', {class: 'explanation'},
    html('p', {class: 'marks'}, link('queues', playlist), control ? badge(control, 'warn') : stateBadge(outlook)),
    html('p', {class: 'summary'}, name(summary)),
    explanation.function === 'outside' &&
      html('p', {class: 'quiet'}, 'The function here is an outside one, so these are only the hard rules.'),
    columns(
      html('div', {}, html('h3', {}, 'What it accepts'), facts([
        ['Rating', window === undefined ? 'any' : `${rating(explanation.rating)} ± ${rating(window)}`],
        ['Latency', [ceiling === undefined ? 'any' : `up to ${Math.round(ceiling)} ms`, regions.some(Boolean) && quiet(' · ', name(regions.join(', ')))]],
        ['Quality', floor > 0 ? `at least ${quality(floor)}` : 'any'],
        ['Sits out until', held && clock(epochSeconds(held))],
      ])),
      (breach || lacking.length > 0) && html('div', {}, html('h3', {}, 'What is in its way'), facts([
        ['Rule', breach && html('code', {}, name(breach.rule))],
        ['Nearest match', breach?.measured && name(breach.measured)],
        ['Allowed', breach?.allowed && name(breach.allowed)],
        ['Too few play', lacking.length > 0 && commas(lacking.map(name))],
      ])),
      funnel(explanation)));
}

/**
 * @param {string} id A ticket's.
 * @returns {(signal: AbortSignal, asked: boolean) => Promise<Element>} It returns the last card again until a new one is due.
 */
export function explainer(id) {
  /** @type {Explanation[]} */
  let playlists = [];
  let [asOf, trouble, due] = ['', '', 0];
  return async (signal, asked) => {
    const began = performance.now();
    if (asked || began >= due) {
      try {
        const found = await search({ticket_id: id, explain: 'true'}, signal);
        [playlists, asOf, trouble] = [found.explanation?.playlists ?? [], `as of ${clock(epochSeconds(found.now))}`, ''];
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        trouble = `${capitalised(error.message)}.`;
      }
      due = performance.now() + Math.max(shortestRest, restFactor * (performance.now() - began));
    }
    return card('Why it is waiting', html('span', {class: 'marks'}, quiet(asOf), againButton('Explain again')),
      stack(trouble && notice('warn', 'It could not be explained. ', trouble), playlists.map(explained)));
  };
}
