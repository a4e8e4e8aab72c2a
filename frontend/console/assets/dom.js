// Builds and updates the page. No string is ever parsed as markup.
/** @import {Content} from './types.js' */
/** @typedef {Record<string, string | number | false | undefined>} Attributes False and undefined ones are left out. */

/**
 * @param {Content[]} content
 * @returns {Node[]}
 */
export function nodes(content) {
  return content.flat(2).flatMap((part) => (!part ? [] : part instanceof Node ? part : document.createTextNode(part)));
}

/** @type {(namespace: string) => (tag: string, attributes?: Attributes, ...content: Content[]) => Element} */
const builder = (namespace) => (tag, attributes = {}, ...content) => {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...nodes(content));
  return element;
};

export const html = builder('http://www.w3.org/1999/xhtml');
export const svg = builder('http://www.w3.org/2000/svg');

/**
 * Makes an element's children like the given ones. It changes only what differs, which keeps the reader's focus,
 * selection and scrolling. A list marked `data-moving` holds still while they aim at one of its links.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
export function update(parent, wanted) {
  if (parent.hasAttribute('data-moving') && parent.querySelector('a:hover, a:focus-visible')) return;
  const present = [...parent.childNodes];
  wanted.forEach((next, i) => {
    const old = present[i];
    if (!old) {
      parent.append(next);
    } else if (old.nodeName !== next.nodeName) {
      old.replaceWith(next);
    } else if (old instanceof Element && next instanceof Element) {
      copyAttributes(next, old);
      update(old, [...next.childNodes]);
    } else if (old.nodeValue !== next.nodeValue) {
      old.nodeValue = next.nodeValue;
    }
  });
  for (const spare of present.slice(wanted.length)) spare.remove();
}

/**
 * `data-chosen` is the reader's own mark, so it stays.
 * @param {Element} from
 * @param {Element} to
 */
function copyAttributes(from, to) {
  for (const name of to.getAttributeNames()) {
    if (!from.hasAttribute(name) && name !== 'data-chosen') to.removeAttribute(name);
  }
  for (const {name, value} of from.attributes) {
    if (to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
}
