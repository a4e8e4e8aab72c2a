// Turns the API's values into words. Times are in the browser's zone.
/** @import {Duration, Time} from './types.js' */

/** Stands for a value that is unknown. */
export const blank = '–';

/** @type {(duration: ?Duration | undefined) => number | undefined} */
export const secondsOf = (duration) => (duration ? parseFloat(duration) : undefined);

/** @type {(time: Time) => number} */
export const epochSeconds = (time) => Date.parse(time) / 1000;

/** @type {(from: Time, to: Time) => number} */
export const between = (from, to) => Math.max(0, epochSeconds(to) - epochSeconds(from));

/** @param {number | undefined} seconds */
export function duration(seconds) {
  if (seconds === undefined) return blank;
  if (seconds < 9.95) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole >= 2 * 86_400) return `${Math.round(whole / 86_400)} days`;
  const [large, small, units] = whole < 3600 ? [whole / 60, whole % 60, 'ms'] : [whole / 3600, Math.floor(whole / 60) % 60, 'hm'];
  return `${Math.floor(large)}${units[0]}${small ? ` ${small}${units[1]}` : ''}`;
}

/** @type {(value: number | undefined) => string} */
export const count = (value) => value?.toLocaleString('en', {maximumFractionDigits: value < 10 ? 1 : 0}) ?? blank;

/** @type {(value: number, noun: string, nouns?: string) => string} */
export const plural = (value, noun, nouns = `${noun}s`) => `${count(value)} ${value === 1 ? noun : nouns}`;

/** @type {(value: number | undefined) => string} */
export const rating = (value) => (value === undefined ? blank : String(Math.round(value)));

/** @type {(value: number | undefined) => string} */
export const quality = (value) => value?.toFixed(2) ?? blank;

/** @type {(share: number | undefined, decimals?: number) => string} */
export const percent = (share, decimals = 0) => (share === undefined ? blank : `${(100 * share).toFixed(decimals)}%`);

const clockFormat = new Intl.DateTimeFormat('en-GB', {timeStyle: 'medium'});
const dayFormat = new Intl.DateTimeFormat('en-GB', {dateStyle: 'medium'});

/** @type {(seconds: number) => string} */
export const clock = (seconds) => clockFormat.format(seconds * 1000);

/** @type {(time: Time) => string} */
export const day = (time) => dayFormat.format(Date.parse(time));

/** @type {(time: Time) => string} */
export const dayAndTime = (time) => `${day(time)}, ${clock(epochSeconds(time)).slice(0, 5)}`;

/** @type {(time: Time, now: Time) => string} The time of day, after the date if that is not today's. */
export const moment = (time, now) => (day(time) === day(now) ? clock(epochSeconds(time)) : dayAndTime(time));

/** @type {(text: string) => string} */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(name: string) => string} TIMED_OUT becomes "Timed out". */
export const words = (name) => capitalised(name.toLowerCase().replaceAll('_', ' '));

/** @param {{size: number}[]} teams */
export function shape(teams) {
  const sizes = teams.map((team) => team.size);
  if (sizes.length > 1 && sizes.length <= 4) return sizes.join('v');
  if (sizes.length === 1 || sizes.every((size) => size === 1)) return plural(sizes.reduce((a, b) => a + b), 'player');
  return `${sizes.length} teams${new Set(sizes).size === 1 ? ` of ${sizes[0]}` : ''}`;
}
