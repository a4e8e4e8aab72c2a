// Finds out what an id is, and goes there.
/** @import {Page} from '../types.js' */
/** @import {Kind} from '../parts.js' */
import {search} from '../api.js';
import {html} from '../dom.js';
import {address, deadEnd, name} from '../parts.js';

/** In bytes. */
const longestID = 128;

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function lookUp(id, signal) {
  if (new TextEncoder().encode(id).length > longestID) return {hits: [], partial: false};
  const found = await search({ticket_id: id, match_id: id, player_id: id}, signal);
  /** @type {[Kind, string, boolean][]} */
  const kinds = [['players', 'The player', !!found.player], ['tickets', 'The ticket', !!found.ticket], ['matches', 'The match', !!found.match]];
  return {
    hits: kinds.filter(([, , exists]) => exists).map(([kind, text]) => ({text, href: address(kind, id)})),
    partial: found.ratings_unavailable,
  };
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function searchPage(id) {
  return {
    title: 'Search',
    every: 3600,
    async read(signal) {
      if (!id) return [deadEnd('Search', 'Type the id of a player, a ticket or a match into the box above.')];
      let {hits, partial} = await lookUp(id, signal);
      // An id may have spaces at its ends, but more often they came with a paste.
      if (!hits.length && id.trim() && id.trim() !== id) ({hits, partial} = await lookUp(id.trim(), signal));
      const shown = html('code', {}, name(id));
      if (hits.length === 1) {
        location.replace(hits[0].href);
        return [];
      }
      if (hits.length) {
        return [deadEnd('Which one?', ['More than one thing has the id ', shown, '.'],
          html('div', {class: 'pager'}, hits.map(({text, href}) => html('a', {href, class: 'button'}, text))))];
      }
      return [deadEnd('Nothing found', [
        'No player, ticket or match has the id ', shown, '. It must be whole, and in the right case. ',
        partial ? 'The rating service does not answer, so only players who are playing can be found.' : 'Tickets and matches are forgotten some time after they end.',
      ])];
    },
  };
}
