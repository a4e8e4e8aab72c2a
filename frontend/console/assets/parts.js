// The pieces that pages are made of.
/** @import {Content, MatchEvent, TicketEvent, Time} from './types.js' */
/** @import {Failure} from './api.js' */
import {html} from './dom.js';
import {between, capitalised, clock, duration, epochSeconds, words} from './format.js';

/** @typedef {'queues' | 'tickets' | 'matches' | 'players' | 'leaderboards' | 'history' | 'acts'} Kind */
/** @typedef {'good' | 'busy' | 'warn' | 'bad' | 'plain'} Tone */

/**
 * The address of a page. It is a fragment, so no id can make it lead elsewhere.
 * @param {Kind} kind
 * @param {string} id
 * @param {Record<string, string>} [options] Empty ones are left out.
 */
export function address(kind, id, options = {}) {
  const query = String(new URLSearchParams(Object.entries(options).filter(([, value]) => value)));
  return `#/${kind}${id && `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

/** @type {(text: string) => Element} Somebody else's text, which cannot turn the text around it backwards. */
export const name = (text) => html('bdi', {}, text);

/** @type {(kind: Kind, id: string) => Element} */
export const link = (kind, id) => html('a', {href: address(kind, id)}, name(id));

/**
 * Lineup's own ids differ from their first letters. A studio's may differ anywhere, so they stay whole.
 * @param {string} id
 */
export const shortened = (id) => (/^[a-z2-7]{26}$/.test(id) ? id.slice(0, 8) : id);

/**
 * A link to a ticket or a match. The search finds it by what this shows.
 * @param {Kind} kind
 * @param {string} id
 * @param {string} [playlist] Needed for a match that Lineup may not have made, since another playlist may have its id too.
 */
export const shortLink = (kind, id, playlist = '') =>
  html('a', {href: address(kind, id, {playlist}), class: shortened(id) === id ? 'code whole' : 'code', title: id}, name(shortened(id)));

/**
 * How far a rating moved, between the whole numbers that are shown.
 * @param {number} from
 * @param {number} to
 */
export function points(from, to) {
  const moved = Math.round(to) - Math.round(from);
  return html('span', {class: `change ${moved < 0 ? 'bad' : moved ? 'good' : 'plain'}`}, `${moved < 0 ? '−' : moved ? '+' : ''}${Math.abs(moved)}`);
}

/** @type {(...content: Content[]) => Element} Side by side on a line, which wraps. */
export const marks = (...content) => html('span', {class: 'marks'}, ...content);

/** @type {(items: (Element | string)[]) => (Element | string)[]} */
export const commas = (items) => items.flatMap((item, i) => (i ? [', ', item] : [item]));

/** @type {(...content: Content[]) => Element} */
export const quiet = (...content) => html('span', {class: 'quiet'}, ...content);

/** @type {(text: string, tone: Tone) => Element} */
export const badge = (text, tone) => html('span', {class: `badge ${tone}`}, name(text));

/** @type {[Tone, string][]} */
const tones = [
  ['good', 'ASSIGNED RUNNING JOINED ACCEPTED COMPLETED PLAYERS_ADDED PLAYER_JOINED MATCHES_NOW'],
  ['busy', 'SEARCHING ACCEPTING ALLOCATING ASKED MATCH_FOUND MATCHES_LATER'],
  ['warn', 'REQUEUED DROPPED PLAYER_DROPPED PLAYERS_LEFT TIMED_OUT TIMES_OUT NEVER_MATCHES'],
  ['bad', 'DECLINED FAILED ABANDONED NO_SHOW'],
];

/** @type {(state: string) => Tone} */
const toneOf = (state) => tones.find(([, states]) => states.split(' ').includes(state))?.[0] ?? 'plain';

/** @type {(state: string) => Element} */
export const stateBadge = (state) => badge(words(state), toneOf(state));

/** @type {(reason: string) => boolean} A ticket that an operator's sanction ended names its player as at fault, though they did nothing to it. */
export const sanctioned = (reason) => ['OPERATOR_COOLDOWN', 'PLAYER_BANNED'].includes(reason);

/** @param {{kind?: string, title: Content, marks?: Content, about?: Content, tools?: Content}} parts */
export function heading({kind, title, marks, about, tools}) {
  return html('header', {class: 'heading'},
    html('div', {},
      kind && html('p', {class: 'kind'}, kind),
      html('div', {class: 'title'}, html('h1', {}, title), marks),
      about && html('p', {class: 'quiet'}, about)),
    tools);
}

/** @type {(title: Content, aside: Content, ...content: Content[]) => Element} */
export const card = (title, aside, ...content) =>
  html('section', {class: 'card'}, html('header', {}, html('h2', {}, title), aside), ...content);

/** @type {(...content: Content[]) => Element} Side by side, where there is room. */
export const columns = (...content) => html('div', {class: 'columns'}, ...content);

/** @type {(...content: Content[]) => Element} */
export const stack = (...content) => html('div', {class: 'stack'}, ...content);

/** @typedef {[label: string, value: Content, note?: Content]} Fact One with no value is left out. */

/** @type {(style: string) => (list: Fact[]) => Element} */
const described = (style) => (list) => html('dl', {class: style}, list.map(([label, value, note]) =>
  value && html('div', {}, html('dt', {}, label), html('dd', {}, value), note && html('dd', {class: 'note'}, note))));

/** A row of large figures. */
export const figures = described('figures');

/** Names and values, one pair a line. */
export const facts = described('facts');

/**
 * @template Row
 * @param {Row[]} rows
 * @param {[title: string, style: string, cell: (row: Row) => Content][]} fields
 *   A style has any of `number`, `rank`, `plot`, `wraps`, and `extra` for what a narrow screen does without.
 */
export function table(rows, fields) {
  return html('div', {class: 'scrolls'}, html('table', {},
    html('thead', {}, html('tr', {}, fields.map(([title, style]) => html('th', {scope: 'col', class: style}, title)))),
    html('tbody', {'data-moving': ''}, rows.map((row) => html('tr', {}, fields.map(([, style, cell]) => html('td', {class: style}, cell(row))))))));
}

/** @type {(label: string, options: {text: string, href: string, chosen: boolean}[]) => Element} */
export const choices = (label, options) => html('nav', {class: 'choices', 'aria-label': label},
  options.map(({text, href, chosen}) => html('a', {href, 'aria-current': chosen && 'true'}, text)));

/** @type {(tone: Tone, ...content: Content[]) => Element} */
export const notice = (tone, ...content) => html('p', {class: `notice ${tone}`}, ...content);

/** @type {(title: string, ...advice: Content[]) => Element} For a card that has nothing to show. */
export const empty = (title, ...advice) => html('div', {class: 'empty'}, html('strong', {}, title), html('p', {}, ...advice));

/** @type {(title: string, advice: Content, action?: Content) => Element} For a page that has nothing to show. */
export const deadEnd = (title, advice, action) => html('section', {class: 'card dead-end'},
  html('h1', {}, title), html('p', {}, advice), action ?? html('a', {href: '#/', class: 'button'}, 'See the queues'));

/** @type {(advice: Content, candidates: [href: string, text: Content][]) => Element} */
export const whichOne = (advice, candidates) =>
  deadEnd('Which one?', advice, html('ul', {class: 'candidates'}, candidates.map(([href, text]) => html('li', {}, html('a', {href}, text)))));

/** @type {(kind: string, id: string, archiveDown: boolean) => Element} */
export const forgotten = (kind, id, archiveDown) => deadEnd(archiveDown ? `This ${kind} cannot be looked up` : `No such ${kind}`, [
  `Lineup has no ${kind} `, html('code', {}, name(id)),
  archiveDown ? ' in its store, and the archive does not answer.' : '. With no archive, it forgets one some time after it ends, by default 10 minutes.',
]);

/**
 * Says why something that only the archive has is missing.
 * @param {Failure} failure
 */
export function unread({reason, status, message}) {
  if (reason === 'NO_ARCHIVE') return html('p', {class: 'quiet'}, 'This needs the archive, and this deployment has none.');
  return notice('warn', status === 400 ? `This cannot be read: ${message}.` : 'The archive does not answer, so this cannot be read now.');
}

/** @type {(text: string) => Element} A button that reads the page again. */
export const againButton = (text) => html('button', {type: 'button', class: 'button', 'data-again': ''}, text);

/**
 * A run of acceptances is one step, which the last of them stands for.
 * @template {TicketEvent | MatchEvent} Event
 * @param {Time} start
 * @param {Event[]} events
 * @param {(event: Event) => Content} detailOf
 */
export function timeline(start, events, detailOf) {
  const accepts = (/** @type {number} */ i) => events[i]?.reason === 'PLAYER_ACCEPTED';
  return html('ol', {class: 'timeline'}, events.map((event, i) => {
    const {at, step, message, ready_check: check} = event;
    // The last acceptance has no event of its own: it is what takes the match on.
    const everybody = ['ALLOCATING', 'ASSIGNED', 'RUNNING'].includes(events[i + 1]?.step);
    const [title, text] = accepts(i) && check
      ? ['Ready check', [everybody ? `All ${check.asked} accepted` : `${check.accepted} of ${check.asked} ${events[i + 1] ? 'had' : 'have'} accepted`]]
      : [words(step), [name(capitalised(message)), detailOf(event)]];
    return !(accepts(i) && accepts(i + 1)) && html('li', {class: toneOf(step)},
      html('div', {}, html('strong', {}, title), html('p', {}, ...text)),
      html('time', {datetime: at, title: at}, clock(epochSeconds(at)), quiet(`+${duration(between(start, at))}`)));
  }));
}

/** @type {(...content: Content[]) => Element} One more fact on a line. */
export const also = (...content) => html('span', {}, ' · ', ...content);
