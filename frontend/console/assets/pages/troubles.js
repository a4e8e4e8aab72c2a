// What is wrong now.
/** @import {Region, Trouble} from '../types.js' */
import {html} from '../dom.js';
import {badge, name, notice} from '../parts.js';

/** @type {Record<string, string | undefined>} */
const inBrief = {SLOW_FUNCTION: 'Slow function', FAILING_FUNCTION: 'Failing function', NO_SERVER: 'Short of servers'};

/** @type {(kind: string) => 'bad' | 'warn'} It is bad if no matches are made. */
const toneOf = (kind) => (['STORE', 'NO_LEADER', 'FAILING_FUNCTION'].includes(kind) ? 'bad' : 'warn');

/** @type {(troubles: Trouble[]) => Element[]} */
export const troubleNotices = (troubles) => troubles.map(({kind, message, region}) => notice(toneOf(kind), region && html('strong', {}, name(region), ': '), message));

/** @type {(playlist: string, troubles: Trouble[]) => Element[]} */
export const troubleBadges = (playlist, troubles) =>
  [...new Set(troubles.filter((one) => one.playlist === playlist).map((one) => one.kind))].map((kind) => badge(inBrief[kind] ?? 'In trouble', toneOf(kind)));

/** @type {(regions: Region[]) => Element[]} */
export const drainNotices = (regions) =>
  regions.filter((region) => region.drained_because).map((region) => notice('warn', 'The region ', name(region.id), ' is drained: ', name(region.drained_because)));
