// Calls Lineup's API, with the key that the operator gave.
/** @import {Act, Change, Cooldown, Found, Leaderboard, Match, Paged, PastTicket, Queue, QueueHistory, QueueReport, RefundPreview, Region, Seasons, Time, Trouble} from './types.js' */
/** @typedef {Record<string, string | string[]>} Query */

const keyName = 'lineup-key';
const patience = 10_000;

/** The key lasts as long as the tab, and is never put in an address. */
export const key = {
  get: () => sessionStorage.getItem(keyName),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(keyName, value),
  forget: () => sessionStorage.removeItem(keyName),
};

/** A call that failed. */
export class Failure extends Error {
  /**
   * @param {number} status The HTTP status, or 0 if nothing answered.
   * @param {string} message
   * @param {string} [reason] The API's name for the cause.
   */
  constructor(status, message, reason = '') {
    super(message);
    this.reason = reason;
    this.status = status;
  }
}

/**
 * For a part that the page can do without. A key that is refused is still the whole page's business.
 * @template Reply
 * @param {Promise<Reply>} reading
 * @returns {Promise<Reply | Failure>}
 */
export const attempt = (reading) => reading.catch((error) => {
  if (error instanceof Failure && error.status !== 401) return error;
  throw error;
});

/**
 * @template Reply
 * @param {'GET' | 'PUT' | 'POST' | 'DELETE'} method
 * @param {string[]} path
 * @param {{query?: Query, body?: object, signal: AbortSignal}} request Empty values of the query are left out.
 * @returns {Promise<Reply>}
 */
async function call(method, path, {query = {}, body, signal}) {
  // The browser would drop it, and so make another call.
  if (path.some((part) => part === '.' || part === '..')) throw new Failure(400, 'a browser cannot put this id in an address');
  const url = new URL(`../v1/${path.map(encodeURIComponent).join('/')}`, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat().filter(Boolean)) url.searchParams.append(name, value);
  }
  const headers = new Headers(key.get() ? {Authorization: `Bearer ${key.get()}`} : {});
  if (body) headers.set('Content-Type', 'application/json');
  const response = await fetch(url, {method, headers, body: body && JSON.stringify(body), signal}).catch(() => null);
  // A proxy's error is no JSON.
  const reply = await response?.json().catch(() => null);
  if (signal.reason?.name !== 'TimeoutError') signal.throwIfAborted();
  if (!response) throw new Failure(0, 'Lineup does not answer');
  if (!response.ok || !reply) throw new Failure(response.status, reply?.message ?? `the answer, with status ${response.status}, was not Lineup's`, reply?.reason);
  return reply;
}

/** @type {<Reply>(path: string[], query: Query, signal: AbortSignal) => Promise<Reply>} */
const get = (path, query, signal) => call('GET', path, {query, signal: AbortSignal.any([signal, AbortSignal.timeout(patience)])});

/**
 * Makes a change. It outlasts the server's own time limit, so that it hears the outcome if there is one.
 * @type {<Reply>(method: 'PUT' | 'POST' | 'DELETE', path: string[], fields: {reason: string} & Record<string, unknown>) => Promise<Reply>}
 */
export const change = (method, path, fields) =>
  call(method, path, {...(method === 'DELETE' ? {query: {reason: fields.reason}} : {body: fields}), signal: AbortSignal.timeout(2 * patience)});

/** @typedef {{page_token: string, page_size: string}} Paging */

/** @type {(signal: AbortSignal) => Promise<{name: string, may_operate: boolean}>} */
export const getAccess = (signal) => get(['access'], {}, signal);

/** @type {(signal: AbortSignal) => Promise<{queues: Queue[], players_waiting: number, now: Time, regions: Region[]}>} */
export const listQueues = (signal) => get(['queues'], {}, signal);

/** @type {(playlist: string, signal: AbortSignal) => Promise<{troubles: Trouble[]}>} */
export const listTroubles = (playlist, signal) => get(['troubles'], {playlist}, signal);

/** @type {(playlist: string, span: number, signal: AbortSignal) => Promise<QueueReport>} */
export const getQueue = (playlist, span, signal) => get(['queues', playlist], {span: `${span}s`}, signal);

/** @type {(playlist: string, days: string, signal: AbortSignal) => Promise<QueueHistory>} */
export const getQueueHistory = (playlist, days, signal) => get(['queues', playlist, 'history'], {days}, signal);

/** @type {(query: {ticket_id?: string, match_id?: string, match_playlist?: string, player_id?: string, id_prefix?: string, explain?: 'true'}, signal: AbortSignal) => Promise<Found>} */
export const search = (query, signal) => get(['search'], query, signal);

/** @type {(playlist: string, query: Paging & {season: string}, signal: AbortSignal) => Promise<Leaderboard>} */
export const getLeaderboard = (playlist, query, signal) => get(['playlists', playlist, 'leaderboard'], query, signal);

/** @type {(playlist: string, signal: AbortSignal) => Promise<Seasons>} */
export const listSeasons = (playlist, signal) => get(['playlists', playlist, 'seasons'], {}, signal);

/** @type {(player: string, playlist: string, paging: Paging, signal: AbortSignal) => Promise<Paged & {changes: Change[]}>} */
export const listRatingChanges = (player, playlist, paging, signal) => get(['rating-changes'], {player_id: player, playlist, ...paging}, signal);

/** @type {(player: string, paging: Paging, signal: AbortSignal) => Promise<Paged & {matches: Match[]}>} */
export const listMatches = (player, paging, signal) => get(['players', player, 'matches'], paging, signal);

/** @type {(player: string, paging: Paging, signal: AbortSignal) => Promise<Paged & {tickets: PastTicket[]}>} */
export const listTickets = (player, paging, signal) => get(['players', player, 'tickets'], paging, signal);

/** @type {(player: string, paging: Paging, signal: AbortSignal) => Promise<Paged & {cooldowns: Cooldown[]}>} */
export const listCooldowns = (player, paging, signal) => get(['cooldowns'], {player_id: player, ...paging}, signal);

/** @type {(player: string, paging: Paging, signal: AbortSignal) => Promise<Paged & {acts: Act[]}>} With no player it lists them all. */
export const listActs = (player, paging, signal) => get(['acts'], {player_id: player, ...paging}, signal);

/** @type {(player: string, since: Time, signal: AbortSignal) => Promise<RefundPreview>} */
export const previewRefunds = (player, since, signal) => get(['refund-preview'], {player_id: player, since}, signal);
