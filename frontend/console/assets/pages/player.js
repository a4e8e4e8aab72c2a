// One player: where they are now, and their whole story.
/** @import {Career, Page, PlayerStatus, Time} from '../types.js' */
import {Failure, attempt, listActs, search} from '../api.js';
import {control} from '../controls.js';
import {html} from '../dom.js';
import {between, dayAndTime, duration} from '../format.js';
import {badge, card, commas, deadEnd, empty, heading, link, marks, name, notice, shortLink, stack, stateBadge} from '../parts.js';
import {careerCard} from './career.js';
import {pastCards} from './past.js';

/**
 * @param {PlayerStatus} player
 * @param {Time} now
 */
function whereabouts({ticket, assignment, cooldown_until: cooldown}, now) {
  if (ticket) {
    const playlists = commas(ticket.playlists.map((id) => link('queues', id)));
    const about = ['Has waited ', duration(between(ticket.queued_at, now)), ' in ', ...playlists, ', with the ticket ', shortLink('tickets', ticket.id), '.'];
    return {mark: stateBadge(ticket.state), about};
  }
  if (assignment) {
    const about = ['Plays on ', name(assignment.side), ' in the ', link('queues', assignment.playlist), ' match ', shortLink('matches', assignment.match_id), '.'];
    return {mark: badge('In a match', 'good'), about};
  }
  if (cooldown) return {mark: badge('Cooldown', 'warn'), about: `May queue again in ${duration(between(now, cooldown))}.`};
  return {mark: null, about: 'Is in no queue and no match.'};
}

/**
 * @param {string} id
 * @param {Career[]} careers
 * @param {URLSearchParams} options
 * @param {Time} now
 * @param {AbortSignal} signal
 */
async function careerCards(id, careers, options, now, signal) {
  if (!careers.length) return [];
  const listed = await attempt(listActs(id, {page_token: '', page_size: '100'}, signal));
  const settings = listed instanceof Failure ? [] : listed.acts.filter((act) => act.action === 'SET_RATING');
  return Promise.all(careers.map((career) => {
    // An act may name any playlist that shares the rating, so only those that name another rating are left out.
    const own = settings.filter((act) => !careers.some((other) => other !== career && other.playlist === act.playlist));
    return careerCard(id, career, own, options, now, signal);
  }));
}

/**
 * @param {string} id
 * @param {URLSearchParams} options
 * @returns {Page}
 */
export function playerPage(id, options) {
  return {
    title: id,
    every: 5,
    async read(signal) {
      const {player, careers, ratings_unavailable: ratingsDown, archive_unavailable: archiveDown, now} = await search({player_id: id}, signal);
      const missing = ratingsDown && 'The rating service does not answer, so ratings may be missing.';
      if (!player) {
        return [deadEnd('No such player', [
          'Lineup knows nothing of ', html('code', {}, name(id)), '. ', missing, archiveDown && ' The archive does not answer, so their past may be missing.',
        ])];
      }
      // An archive that hangs has held the page up once already.
      const reading = archiveDown ? AbortSignal.any([signal, AbortSignal.timeout(1000)]) : signal;
      const [rated, past] = await Promise.all([careerCards(id, careers, options, now, reading), pastCards(id, options, now, reading)]);
      const {mark, about} = whereabouts(player, now);
      const {ban} = player;
      return [
        heading({
          kind: 'Player', title: name(id), marks: [ban && badge('Banned', 'bad'), mark, player.party_id && badge('In a party', 'plain')], about,
          tools: marks(
            player.cooldown_until ? control('liftCooldown', id, 'Lift the cooldown') : control('cooldown', id, 'Set a cooldown'),
            ban ? control('liftBan', id, 'Lift the ban') : control('ban', id, 'Ban'),
            ban && control('changeBan', id, 'Change the ban', {detail: ban.until ?? ''})),
        }),
        stack(
          ban && notice('bad', ban.until ? `Banned until ${dayAndTime(ban.until)}: ` : 'Banned with no end: ', name(ban.reason)),
          missing && notice('warn', missing)),
        stack(rated, !careers.length && !ratingsDown && card('Ratings', null, empty('No rated games yet', 'They are matched as a newcomer until their first result.'))),
        html('div', {class: 'columns wide'}, past),
      ];
    },
  };
}
