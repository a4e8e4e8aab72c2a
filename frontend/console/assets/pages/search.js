// Finds out what an id is, and goes there.
/** @import {Page} from '../types.js' */
/** @import {Kind} from '../parts.js' */
import {search} from '../api.js';
import {html} from '../dom.js';
import {address, deadEnd, name, whichOne} from '../parts.js';

/** In bytes. */
const longestID = 128;

/** @typedef {{kind: Kind, id: string}} Hit */

/** @type {Partial<Record<Kind, string>>} */
const nouns = {players: 'The player', tickets: 'The ticket', matches: 'The match'};

/**
 * A whole id comes before those that only begin so.
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function lookUp(id, signal) {
  if (new TextEncoder().encode(id).length > longestID) return {hits: [], more: false, found: null};
  const found = await search({ticket_id: id, match_id: id, player_id: id, id_prefix: id.replace(/\s*(…|\.{3})$/, '')}, signal);
  /** @type {(kind: Kind, ids: string[]) => Hit[]} */
  const each = (kind, ids) => ids.map((one) => ({kind, id: one}));
  const whole = [each('players', found.player ? [id] : []), each('tickets', found.ticket || found.past_ticket ? [id] : []), each('matches', found.match ? [id] : [])].flat();
  return {hits: whole.length ? whole : [...each('tickets', found.ticket_ids), ...each('matches', found.match_ids)], more: !whole.length && found.more_ids, found};
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function searchPage(id) {
  return {
    title: 'Search',
    every: 2,
    async read(signal) {
      if (!id) return [deadEnd('Search', 'Type the id of a player, a ticket or a match into the box above.')];
      let {hits, more, found} = await lookUp(id, signal);
      // An id may have spaces at its ends, but more often they came with a paste.
      if (!hits.length && id.trim() && id.trim() !== id) ({hits, more, found} = await lookUp(id.trim(), signal));
      const shown = html('code', {}, name(id));
      if (hits.length === 1) {
        location.replace(address(hits[0].kind, hits[0].id));
        return [];
      }
      if (hits.length) {
        return [whichOne(['More than one id is, or begins with, ', shown, '.', more && ' These are only the first. Type more of the id to find the others.'],
          hits.map((hit) => [address(hit.kind, hit.id), [`${nouns[hit.kind]} `, name(hit.id)]]))];
      }
      return [deadEnd('Nothing found', [
        'No player, ticket or match has the id ', shown, '. A player’s must be whole, and the others need their first 8 characters. Case matters. ',
        found?.ratings_unavailable && 'The rating service does not answer, so a player who has only a rating is missed. ',
        found?.archive_unavailable && 'The archive does not answer, so what is over is missed. ',
        'This page keeps looking.',
      ])];
    },
  };
}
