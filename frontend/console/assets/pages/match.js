// One match: its sides as they were matched, its result, its server and its backfill.
/** @import {Match, MatchEvent, Page, Result, Time} from '../types.js' */
import {search} from '../api.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {between, blank, capitalised, clock, day, duration, epochSeconds, moment, plural, quality, words} from '../format.js';
import {
  address, also, badge, card, columns, commas, facts, figures, forgotten, heading, link, name, points, quiet, stack, stateBadge, timeline, whichOne,
} from '../parts.js';
import {lacking, standingResult} from '../results.js';
import {sideCards} from './sides.js';

/** The most players that a step of the timeline names. */
const mostNamed = 4;

/** @param {Result} result */
function filing(result) {
  const {rated, players, reason} = result.outcome;
  if (lacking(result)) return 'The archive does not have this result, which was pruned or imported.';
  return rated ? `Rated, for ${plural(players.length, 'player')}.` : `Not rated: ${words(reason || 'UNRATED').toLowerCase()}.`;
}

/**
 * Each result, and each correction of it, oldest first.
 * @param {Match} match
 * @param {Time} now
 */
function resultsCard({results}, now) {
  const steps = results.flatMap((result) => [
    {title: result.outcome.revision ? 'Filed again' : 'Filed', tone: 'good', at: result.outcome.rated_at, players: result.outcome.players, text: filing(result)},
    ...result.corrections.map(({kind, at, reason, players}) => (kind === 'VOID'
      ? {title: 'Voided', tone: 'warn', at, players, text: reason}
      : {title: 'Refunded', tone: 'busy', at, players, text: 'They lost to a player who was banned.'})),
  ]);
  return card('Result', null, html('ol', {class: 'timeline'}, steps.map(({title, tone, at, players, text}) => html('li', {class: tone},
    html('div', {}, html('strong', {}, title), html('p', {}, name(text)),
      // The sides show a result that nothing has changed.
      steps.length > 1 && html('p', {}, commas(players.map(({player_id: id, before, after}) => html('span', {}, link('players', id), '\u00a0', points(before.shown, after.shown)))))),
    at && html('time', {datetime: at, title: at}, clock(epochSeconds(at)), day(at) !== day(now) && quiet(day(at)))))));
}

/** @param {Match} match */
function serverCard({connection, region, map, host_id: host, match_on: shared, state}) {
  return card('Server', null, facts([
    ['Address', connection ? html('code', {}, name(connection)) : quiet(state === 'ACCEPTING' || state === 'ALLOCATING' ? 'none yet' : 'none')],
    ['Region', region ? name(region) : quiet('any')],
    ['Map', map && name(map)],
    ['Host', host && link('players', host)],
    ['Matched on', Object.keys(shared).length > 0 && Object.entries(shared).map(([key, value]) => html('div', {}, name(key), ': ', name(value)))],
  ]));
}

/** @param {Match} match */
function backfillCard({backfill}) {
  if (!backfill) return card('Backfill', null, html('p', {class: 'quiet'}, 'This match has not asked for more players.'));
  const open = Object.entries(backfill.seats).filter(([, seats]) => seats);
  return card('Backfill', stateBadge(backfill.state), facts([
    ['Status', capitalised(backfill.message)],
    ['Aim', backfill.strategy === 'CUSTOM' ? 'Fill certain seats, once' : 'Keep the match full'],
    ['Seats to fill', open.length ? commas(open.map(([side, seats]) => name(`${seats} on ${side}`))) : 'None'],
  ]));
}

/** @param {MatchEvent} event */
function detailOf({step, players, backfill, host_id: host}) {
  const named = ['ACCEPTING', 'RUNNING'].includes(step) ? [] : players;
  return [
    named.length > 0 && also(commas(named.slice(0, mostNamed).map((seat) => link('players', seat.id))), named.length > mostNamed && ` and ${named.length - mostNamed} more`),
    backfill && also(words(backfill.state).toLowerCase()),
    host && also(link('players', host)),
  ];
}

/**
 * @param {Match} match
 * @param {Time} now
 */
function standing(match, now) {
  const {ready_check: check, created_at: found, started_at: started, ended_at: ended} = match;
  if (!found) {
    return figures([['Playlist', link('queues', match.playlist)], match.results.some(lacking)
      ? ['Played', blank, 'not in the archive']
      : ['Reported', ended && moment(ended, now), 'Lineup did not make this match']]);
  }
  return figures([
    ['Playlist', link('queues', match.playlist)],
    ended ? ['Quality', quality(match.initial_quality || match.quality), 'as it was made'] : ['Quality', quality(match.quality), 'with its present players'],
    ['Found', clock(epochSeconds(found)), day(found) === day(now) ? `${duration(between(found, now))} ago` : day(found)],
    check && match.state === 'ACCEPTING'
      ? ['Ready', `${check.accepted} of ${check.asked}`, `${duration(between(now, check.deadline))} left`]
      : [ended ? 'Ran for' : 'Running for', started ? duration(between(started, ended ?? now)) : blank],
  ]);
}

/**
 * @param {string} id
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function matchPage(id, options) {
  const playlist = options.get('playlist') ?? '';
  return {
    title: `Match ${id}`,
    place: playlist,
    every: 2,
    async read(signal) {
      const {match, match_events: events, match_playlists: playlists, archive_unavailable: archiveDown, now} =
        await search({match_id: id, match_playlist: playlist}, signal);
      if (!match) return [forgotten('match', playlist ? `${id} in ${playlist}` : id, archiveDown)];
      if (playlists.length) {
        return [whichOne(['More than one playlist has a match ', html('code', {}, name(id)), '.'],
          playlists.map((one) => [address('matches', id, {playlist: one}), ['The match in ', name(one)]]))];
      }
      const cause = events.findLast((event) => event.step === match.state)?.message;
      return [
        heading({
          kind: 'Match', title: html('code', {}, name(id)), about: cause && name(`${capitalised(cause)}.`),
          marks: [stateBadge(match.state), match.private && badge('Private', 'plain'), match.results.length > 0 && !standingResult(match) && badge('Voided', 'warn')],
          tools: standingResult(match) && control('void', id, 'Void the result', {detail: match.playlist}),
        }),
        standing(match, now),
        html('div', {class: 'columns sides'}, sideCards(match)),
        columns(
          stack(match.results.length > 0 && resultsCard(match, now), match.created_at && [serverCard(match), backfillCard(match)]),
          match.created_at && card('Timeline', null, timeline(match.created_at, events, detailOf))),
      ];
    },
  };
}
