// What the archive lists of a player: matches, tickets, cooldowns and operators' acts.
/** @import {Content, Cooldown, Match, Paged, PastTicket, Time} from '../types.js' */
/** @import {Paging} from '../api.js' */
import {Failure, attempt, listActs, listCooldowns, listMatches, listTickets} from '../api.js';
import {html} from '../dom.js';
import {between, capitalised, duration, moment, words} from '../format.js';
import {paging} from '../paging.js';
import {badge, card, commas, link, marks, name, quiet, sanctioned, shortLink, stateBadge, table, unread} from '../parts.js';
import {changeOf, lacking, placeBadge, placeOf, seatsOf, standingResult} from '../results.js';
import {shownPoints} from '../shown.js';
import {actsTable} from './acts.js';

const pageSize = 8;

/** @type {(...content: Content[]) => Element} A second line in a cell. */
const note = (...content) => html('span', {class: 'note'}, ...content);

/**
 * @param {string} player
 * @param {Match} match
 */
function outcome(player, match) {
  const result = standingResult(match);
  const kind = match.private && badge('Private', 'plain');
  if (result) {
    const place = placeOf(result, [player], match.created_at ? seatsOf(match).find((seat) => seat.id === player)?.side : undefined);
    const refunded = result.corrections.some((one) => one.players.some((change) => change.player_id === player));
    const left = changeOf(result, player)?.leaver;
    const remark = lacking(result) ? 'The result is not in the archive' : place === undefined && !left ? 'Not in the result' : !result.outcome.rated && 'Not rated';
    return marks(left ? badge('Left', 'bad') : placeBadge(result, place), kind, refunded && badge('Refunded', 'good'), remark && quiet(remark));
  }
  if (match.results.length) return marks(badge('Voided', 'warn'), kind);
  return [marks(badge(match.started_at ? 'No result' : 'Fell through', 'plain'), kind), note(name(capitalised(match.last_event.message)))];
}

/** @type {(player: string, matches: Match[], now: Time) => Element} */
const matchesTable = (player, matches, now) => table(matches, [
  ['Match', 'wraps', (match) => [shortLink('matches', match.id, match.playlist), note(moment(match.ended_at ?? now, now))]],
  ['Playlist', 'extra', (match) => link('queues', match.playlist)],
  ['Outcome', 'wraps', (match) => outcome(player, match)],
  ['Shown', 'number', (match) => {
    const change = changeOf(standingResult(match), player);
    return change && shownPoints(change);
  }],
]);

/** @type {(tickets: PastTicket[], now: Time) => Element} */
const ticketsTable = (tickets, now) => table(tickets, [
  ['Ticket', 'wraps', (ticket) => [shortLink('tickets', ticket.id), note(moment(ticket.ended_at, now))]],
  ['Playlist', 'wraps extra', (ticket) => commas(ticket.playlists.map((id) => link('queues', id)))],
  ['How it ended', 'wraps', (ticket) => [
    marks(stateBadge(ticket.state), ticket.at_fault && !sanctioned(ticket.reason) && badge('Their doing', 'warn'), ticket.match_id && shortLink('matches', ticket.match_id)),
    ticket.state !== 'ASSIGNED' && note(name(capitalised(ticket.message))),
  ]],
  ['Waited', 'number', (ticket) => duration(between(ticket.queued_at, ticket.ended_at))],
]);

/** @type {Record<string, string | undefined>} The API's words are of "a player", and here it is known who. */
const offences = {
  PLAYER_DECLINED: 'Declined a match', PLAYER_SILENT: 'Did not accept in time', PLAYER_CANCELLED: 'Cancelled once a match was found',
  PLAYER_LEFT: 'Left a match', LEFT_MATCH: 'Left a ranked match', NO_SHOW: 'Did not connect in time', OPERATOR_COOLDOWN: 'Given by an operator',
};

/** @type {(cooldowns: Cooldown[], now: Time) => Element} */
const cooldownsTable = (cooldowns, now) => table(cooldowns, [
  ['When', 'wraps', (one) => moment(one.at, now)],
  ['Cause', 'wraps', (one) => marks(offences[one.reason] ?? capitalised(one.message || words(one.reason)), one.match_id && shortLink('matches', one.match_id))],
  ['For', 'number', ({at, until, lifted_at: lifted, replaced_at: replaced}) => {
    const early = lifted ?? replaced;
    return [duration(between(at, early ?? until)), early && note(`of ${duration(between(at, until))}, ${lifted ? 'lifted' : 'replaced'}`)];
  }],
]);

/**
 * Each card is read by itself, and says so if it cannot be.
 * @param {string} player
 * @param {URLSearchParams} options
 * @param {Time} now
 * @param {AbortSignal} signal
 */
export function pastCards(player, options, now, signal) {
  /**
   * @template {Paged} Reply
   * @param {string} title
   * @param {string} option
   * @param {(player: string, paging: Paging, signal: AbortSignal) => Promise<Reply>} list
   * @param {(page: Reply) => Element | false} draw
   */
  async function listing(title, option, list, draw) {
    const pages = paging('players', player, options, option, pageSize);
    const page = await attempt(list(player, pages.query, signal));
    if (page instanceof Failure) return card(title, null, unread(page), !pages.first && pages.links({next_page_token: ''}, null, ['Newer', 'Older']));
    return card(title, null, draw(page) || html('p', {class: 'quiet'}, 'None.'), pages.links(page, null, ['Newer', 'Older']));
  }
  return Promise.all([
    listing('Matches', 'matches', listMatches, ({matches}) => matches.length > 0 && matchesTable(player, matches, now)),
    listing('Tickets', 'tickets', listTickets, ({tickets}) => tickets.length > 0 && ticketsTable(tickets, now)),
    listing('Cooldowns', 'cooldowns', listCooldowns, ({cooldowns}) => cooldowns.length > 0 && cooldownsTable(cooldowns, now)),
    listing('Bans and other acts', 'acts', listActs, ({acts}) => acts.length > 0 && actsTable(acts, false)),
  ]);
}
