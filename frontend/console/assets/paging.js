// Pages through a listing. A token leads only forwards, so the address keeps those of the pages before.
/** @import {Content, Paged} from './types.js' */
/** @import {Kind} from './parts.js' */
import {html} from './dom.js';
import {address, marks} from './parts.js';

/** No token has it. */
const separator = '.';

/**
 * @param {Kind} kind
 * @param {string} id
 * @param {URLSearchParams} options
 * @param {string} option The one that holds this listing's place, since a page may have several.
 * @param {number} size
 */
export function paging(kind, id, options, option, size) {
  const trail = options.get(option)?.split(separator) ?? [];
  /** @type {(text: string, to: string[] | false) => Element} One that leads nowhere stays, and so keeps the focus. */
  const step = (text, to) => html('a', {
    class: 'button', href: address(kind, id, {...Object.fromEntries(options), [option]: (to || trail).join(separator)}), 'aria-disabled': !to && 'true',
  }, text);
  return {
    first: !trail.length,
    query: {page_token: trail.at(-1) ?? '', page_size: String(size)},
    /** @type {(page: Paged, aside?: Content, words?: [back: string, on: string]) => Element} */
    links: ({next_page_token: next}, aside, [back, on] = ['Previous', 'Next']) => html('div', {class: 'pager'}, aside,
      Boolean(next || trail.length) && marks(step(back, trail.length > 0 && trail.slice(0, -1)), step(on, Boolean(next) && [...trail, next]))),
  };
}
