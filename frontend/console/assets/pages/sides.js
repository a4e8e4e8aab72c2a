// A match's sides: as they were matched, or as its result has them if that differs.
/** @import {Content, Match, Result, Seat} from '../types.js' */
import {html} from '../dom.js';
import {blank, percent, plural, rating} from '../format.js';
import {badge, card, empty, link, marks, name, quiet, shortLink, stateBadge, table} from '../parts.js';
import {changeOf, lacking, placeBadge, placeOf, seatsOf, standingResult} from '../results.js';
import {shownPoints} from '../shown.js';

/** @typedef {Partial<Seat> & {id: string}} Member A result may list somebody who had no seat. */

/**
 * @param {Member} member
 * @param {Result | undefined} result
 */
function changeCell({id}, result) {
  const change = changeOf(result, id);
  return change ? [shownPoints(change), quiet(` to ${rating(change.after.shown)}`)] : blank;
}

/**
 * @param {Match} match
 * @param {{title: Content, players: Member[], about?: (string | false | 0)[], regrouped?: boolean}} side
 */
function sideCard(match, {title, players, about = [], regrouped}) {
  const result = standingResult(match);
  const known = players.flatMap((seat) => (seat.backfilled ? [] : seat.rating ?? []));
  const mean = known.length > 1 && `mean ${rating(known.reduce((a, b) => a + b) / known.length)}`;
  /** @type {(seat: Member) => Content} Lineup knows nothing of the seats in a match that it did not make. */
  const seatMarks = (seat) => match.created_at && [
    regrouped && seat.side && badge(`Sent to ${seat.side}`, 'plain'),
    !changeOf(result, seat.id)?.leaver && (!result || match.departed.some((one) => one === seat)) && seat.state && stateBadge(seat.state),
  ];
  /** @type {Parameters<typeof table<Member>>[1]} */
  const fields = [
    ['Player', 'wraps', (seat) => marks(
      link('players', seat.id), seat.role && badge(seat.role, 'plain'), seat.id === match.host_id && badge('Host', 'plain'),
      seat.backfilled && badge('Backfilled', 'busy'), changeOf(result, seat.id)?.leaver && badge('Leaver', 'bad'), seatMarks(seat))],
    ['Ticket', result ? 'extra' : '', (seat) => (seat.ticket_id ? shortLink('tickets', seat.ticket_id) : blank)],
    ['Matched at', 'number', (seat) => [seat.tier && html('span', {class: 'quiet extra'}, name(seat.tier), ' '), rating(seat.rating)]],
  ];
  if (result?.outcome.rated) fields.push(['Shown', 'number', (seat) => changeCell(seat, result)]);
  return card(title, quiet([...about, mean].filter(Boolean).join(' · ')),
    players.length ? table(players, fields) : empty('No players', 'Nobody holds a seat on this side.'));
}

/**
 * Whether the result parts team-mates, joins opponents, or gives a side another's name.
 * @param {Result} result
 * @param {Map<string, Seat>} seats
 */
function regroups({sides}, seats) {
  const origins = sides.flatMap((side) => {
    const names = new Set(side.players.map(({id}) => seats.get(id)?.side));
    return [...names].map((origin) => ({origin, kept: names.size === 1 && origin === (side.name || origin)}));
  });
  return origins.some(({kept}) => !kept) || new Set(origins.map(({origin}) => origin)).size < origins.length;
}

/** @param {Match} match */
export function sideCards(match) {
  const standing = standingResult(match);
  const seats = new Map(seatsOf(match).map((seat) => [seat.id, seat]));
  // A match that Lineup did not make has no sides but its results'.
  const result = match.created_at ? standing : standing ?? match.results.at(-1);
  if (!result || lacking(result) || (match.created_at && !regroups(result, seats))) {
    return match.sides.map(({name: side, players: present, bots, win_chance: chance}) => {
      const players = [...present, ...match.departed.filter((seat) => seat.side === side)];
      const title = marks(name(match.created_at ? side : `Side ${side}`), standing && placeBadge(standing, placeOf(standing, players.map((seat) => seat.id), side)));
      return sideCard(match, {title, players, about: [chance !== undefined && `${percent(chance)} chance`, bots && plural(bots, 'bot')]});
    });
  }
  const listed = new Set(result.sides.flatMap((side) => side.players.map(({id}) => id)));
  const others = [...seats.values()].filter(({id}) => !listed.has(id));
  return [
    ...result.sides.map((side, i) => sideCard(match, {
      title: marks(name(side.name || `Side ${i + 1}`), standing && placeBadge(standing, side.place)),
      players: side.players.map(({id}) => seats.get(id) ?? {id}), about: [Boolean(match.created_at) && 'as the result has it'], regrouped: true,
    })),
    others.length > 0 && sideCard(match, {title: 'Not in the result', players: others, regrouped: true}),
  ];
}
