// Calls Lineup's API, with the key that the operator gave.
/** @import {Found, Leaderboard, Queue, QueueReport, Rating, Region, Time} from './types.js' */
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
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template Reply
 * @param {string[]} path
 * @param {Query} query Empty values are left out.
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function get(path, query, signal) {
  const url = new URL(`../v1/${path.map(encodeURIComponent).join('/')}`, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat().filter(Boolean)) url.searchParams.append(name, value);
  }
  const headers = new Headers(key.get() ? {Authorization: `Bearer ${key.get()}`} : {});
  const response = await fetch(url, {headers, signal: AbortSignal.any([signal, AbortSignal.timeout(patience)])}).catch(() => null);
  // A proxy's error is no JSON.
  const body = await response?.json().catch(() => null);
  signal.throwIfAborted();
  if (!response) throw new Failure(0, 'Lineup does not answer');
  if (!response.ok || !body) throw new Failure(response.status, body?.message ?? `the answer, with status ${response.status}, was not Lineup's`);
  return body;
}

/** @type {(signal: AbortSignal) => Promise<{queues: Queue[], now: Time}>} */
export const listQueues = (signal) => get(['queues'], {}, signal);

/** @type {(signal: AbortSignal) => Promise<{regions: Region[]}>} */
export const listRegions = (signal) => get(['regions'], {}, signal);

/** @type {(playlist: string, span: number, signal: AbortSignal) => Promise<QueueReport>} */
export const getQueue = (playlist, span, signal) => get(['queues', playlist], {span: `${span}s`}, signal);

/** @type {(query: {ticket_id?: string, match_id?: string, player_id?: string, explain?: 'true'}, signal: AbortSignal) => Promise<Found>} */
export const search = (query, signal) => get(['search'], query, signal);

/** @type {(playlist: string, players: string[], signal: AbortSignal) => Promise<{ratings: Rating[]}>} */
export const getRatings = (playlist, players, signal) => get(['playlists', playlist, 'ratings'], {player_ids: players}, signal);

/** @type {(playlist: string, query: {season: string, page_token: string, page_size: string}, signal: AbortSignal) => Promise<Leaderboard>} */
export const getLeaderboard = (playlist, query, signal) => get(['playlists', playlist, 'leaderboard'], query, signal);
