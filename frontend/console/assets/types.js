// The parts of lineup.v1 that the console reads, as JSON. The protos describe each field.

/** @typedef {string} Time RFC 3339. */
/** @typedef {string} Duration Seconds, such as "1.5s". */

/**
 * @typedef {{name: string, seats: number, players_willing: number, scarce: boolean}} Role
 * @typedef {{id: string, description: string, teams: {name: string, size: number}[], ranked: boolean,
 *   players_waiting: number, paused_because: string, closed: boolean, opens_at: ?Time, roles: Role[], autofill_after: ?Duration}} Playlist
 * @typedef {{id: string, drained_because: string}} Region
 * @typedef {{start: Time, players_waiting: number, matches_per_minute: number, median_wait: ?Duration,
 *   p95_wait: ?Duration, mean_quality?: number, lowest_quality?: number}} Period
 * @typedef {{region: string, match_on: string, party_size: number, roles: string[], tickets_per_minute: number, rating: number,
 *   window_at_start: number, window_at_target: number, widest_at_target: number, out_of_reach: string}} TicketKind
 * @typedef {{wait: Duration, out_of_reach: string, message: string, kinds: TicketKind[]}} Target
 * @typedef {{playlist: Playlist, longest_wait: ?Duration, periods: Period[], step: Duration, overall: ?Period, target: ?Target,
 *   ratings_of: string}} Queue
 * @typedef {{ticket_id: string, player_id: string, party_size: number, rating: number, queued_at: Time, region: string}} Waiting
 * @typedef {{match_id: string, at: Time, players: number, longest_wait: Duration, rating: number, quality: number,
 *   backfill: boolean}} Sent
 * @typedef {{queue: Queue, waiting: Waiting[], sampled: boolean, sent: Sent[], now: Time, regions: Region[]}} QueueReport
 * @typedef {{kind: string, message: string, playlist: string, region: string, matches: number}} Trouble
 * @typedef {{name: string, matches: number, median_wait: ?Duration, p95_wait: ?Duration, mean_quality?: number, declined?: number}} Group
 * @typedef {{predicted: number, won: number, sides: number}} Chances
 * @typedef {{overall: Group, days: Group[], hours: Group[], regions: Group[], tiers: Group[], calibration: Chances[],
 *   matches_found: number, matches_read: number, as_of: Time}} QueueHistory
 */

/**
 * @typedef {{id: string, latency: Record<string, number>, roles: string[], avoid: string[], map_vetoes: string[],
 *   attributes: Record<string, number | string | string[] | Record<string, number>>, can_host: boolean}} Player
 * @typedef {{deadline: Time, accepted: number, asked: number}} ReadyCheck
 * @typedef {{match_id: string, playlist: string, side: string, roles: Record<string, string>}} Assignment
 * @typedef {{estimated_wait: ?Duration}} Search
 * @typedef {{at: Time, step: string, reason: string, message: string, match_id: string, at_fault: string[], searches: Search[],
 *   ready_check: ?ReadyCheck, assignment: ?Assignment, host_id: string, subject: string}} TicketEvent
 * @typedef {{id: string, state: string, queued_at: Time, match_id: string, connection: string, playlists: string[],
 *   players: Player[], party_id: string, last_event: TicketEvent, backfilled: boolean}} Ticket
 * @typedef {{rule: string, measured: string, allowed: string}} Breach
 * @typedef {{playlist: string, summary: string, rating?: number, window?: number, ceiling?: number, floor: number,
 *   regions: string[], removed: {rule: string, tickets: number}[], candidates: number, blocker: string,
 *   outlook: string, function: string, held_until: ?Time, breach: ?Breach, lacking_roles: string[]}} Explanation
 */

/**
 * @typedef {{id: string, state: string, ticket_id: string, side: string, backfilled: boolean, role: string, rating?: number,
 *   deviation?: number, tier: string}} Seat
 * @typedef {{name: string, players: Seat[], bots: number, win_chance?: number}} Side
 * @typedef {{state: string, strategy: string, message: string, seats: Record<string, number>}} Backfill
 * @typedef {{at: Time, step: string, reason: string, message: string, players: Seat[], ready_check: ?ReadyCheck, backfill: ?Backfill,
 *   host_id: string}} MatchEvent
 * @typedef {{id: string, state: string, playlist: string, region: string, map: string, sides: Side[], connection: string,
 *   quality: number, initial_quality: number, created_at: ?Time, started_at: ?Time, ended_at: ?Time, ready_check: ?ReadyCheck,
 *   backfill: ?Backfill, match_on: Record<string, string>, host_id: string, last_event: MatchEvent, results: Result[],
 *   departed: Seat[], private: boolean}} Match
 * @typedef {{player_id: string, before: RatingValues, after: RatingValues, leaver: boolean}} RatingChange
 * @typedef {{kind: string, at: Time, reason: string, players: RatingChange[]}} Correction
 * @typedef {{name: string, place: number, players: {id: string, leaver: boolean}[]}} ResultSide
 * @typedef {{sides: ResultSide[], corrections: Correction[],
 *   outcome: {rated: boolean, reason: string, players: RatingChange[], rated_at: ?Time, revision: number}}} Result
 */

/**
 * @typedef {{rating: number, deviation: number, shown: number, tier: ?{name: string}}} RatingValues
 * @typedef {RatingValues & {player_id: string, games: number, placement_games_left: number, season: number}} Rating
 * @typedef {{match_id: string, played_at: Time, place: number, sides: number, score: number, leaver: boolean,
 *   before: RatingValues, after: RatingValues, correction: string, voided: boolean, playlist: string, revision: number,
 *   season: number, participation: number, reason: string}} Game
 * @typedef {{entry: Game, win_chance?: number}} Change
 * @typedef {{seasons: {season: number}[], coming: ?{season: number, start_at: Time}}} Seasons
 * @typedef {{playlist: string, rating: ?Rating, rank: ?{rank: number, total: number}, history: Game[], period: ?Duration}} Career
 * @typedef {RatingValues & {rank: number, player_id: string, games: number}} Standing
 * @typedef {{entries: Standing[], next_page_token: string, total: number, season: number, current_season: number,
 *   final: boolean}} Leaderboard
 * @typedef {{player_id: string, ticket: ?Ticket, assignment: ?Assignment, party_id: string, cooldown_until: ?Time,
 *   ban: ?{reason: string, until: ?Time}}} PlayerStatus
 * @typedef {{ticket: ?Ticket, ticket_events: TicketEvent[], explanation: ?{playlists: Explanation[]}, match: ?Match,
 *   match_events: MatchEvent[], player: ?PlayerStatus, careers: Career[], ratings_unavailable: boolean, now: Time,
 *   past_ticket: ?PastTicket, past_ticket_players: string[], ticket_ids: string[], match_ids: string[], archive_unavailable: boolean,
 *   match_playlists: string[], more_ids: boolean}} Found
 */

/**
 * @typedef {{next_page_token: string}} Paged
 * @typedef {{id: string, playlists: string[], party_size: number, queued_at: Time, ended_at: Time, state: string, message: string,
 *   reason: string, match_id: string, at_fault: boolean}} PastTicket
 * @typedef {{at: Time, until: Time, reason: string, message: string, match_id: string, lifted_at: ?Time, replaced_at: ?Time}} Cooldown
 * @typedef {{at: Time, by: string, action: string, reason: string, playlist: string, region: string, player_id: string,
 *   match_id: string, details: Record<string, string>}} Act
 * @typedef {{losses: {match_id: string, player_id: string, points: number}[], matches: number, players: number, points: number}} RefundPreview
 */

/**
 * @typedef {Node | string | null | undefined | false} Leaf
 * @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content What an element may hold. A string is always text.
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string} [place] When it changes, the reader starts again at the top, as on another page.
 * @property {number} every Seconds between reads.
 * @property {(signal: AbortSignal, asked: boolean) => Promise<Content[]>} read `asked` is set when the reader asked for it.
 */

export {};
