import type { Api } from "./api.gen.js";
import type { Input } from "./codec.js";
import { Emitter } from "./emitter.js";
import { Code, hasReason, ignoring, invalidField, LineupError } from "./errors.js";
import type * as m from "./messages.gen.js";

export interface MatchEvents {
  /** Backfill has sent these players. */
  playersAdded: m.Seat[];
  /** Any change, such as a seat that is free because its player never came. */
  change: m.Match;
  /** The match is over, by whoever's doing. A result may still be filed. */
  ended: m.Match;
  /** The match's stream has broken (false), or is back (true). */
  link: boolean;
  /** Lineup refused the stream for good. */
  error: LineupError;
}

export interface ResultOptions {
  /** What there is to say of single players, by id. `side` is for one whom the game moved to another. */
  players?: Record<string, Input<Omit<m.ResultPlayer, "id"> & { side: string }>> | undefined;
  /** The way to play, if each scores differently. */
  mode?: string | undefined;
}

export const isOver = (match: m.Match) => match.state === "ENDED" || match.state === "ABANDONED";

/** The subject of the calls about backfill, which is no player's id. */
const backfill = "";

const eventNumber = (match: m.Match) => match.lastEvent?.number ?? 0;

const seatsOf = (match: m.Match) => match.sides.flatMap((side) => side.players);

/** Leaves out joiners who are still being asked. */
const sentSeats = (match: m.Match) => seatsOf(match).filter((seat) => seat.state !== "ASKED" && seat.state !== "ACCEPTED");

/** Yields a match whenever it has changed, until it is over. Its open stream is the server's sign of life. */
export async function* changesOf(api: Api, match: m.Match, signal?: AbortSignal, onLink?: (up: boolean) => void): AsyncGenerator<m.Match, void> {
  const read = () => api.getMatch({ id: match.id }, { signal, patienceMs: Infinity });
  while (!isOver(match)) {
    try {
      for await (const event of api.watchMatch({ id: match.id, after: eventNumber(match) }, { signal, onLink })) {
        if (event.number > eventNumber(match)) yield (match = await read());
        if (isOver(match)) return;
      }
    } catch (error) {
      if (!hasReason(error, "EVENTS_EXPIRED")) throw error;
    }
    yield (match = await read());
  }
}

/** A match, as its game server holds it. */
export class RunningMatch extends Emitter<MatchEvents> {
  /** The other calls, with the match's credential. */
  readonly api: Api;
  readonly id: string;
  readonly #lastReports = new Map<string, Promise<m.Match>>();
  #match: m.Match;

  constructor(api: Api, match: m.Match) {
    super();
    this.api = api;
    this.id = match.id;
    this.#match = match;
    void this.#watch();
  }

  /** The latest, with its sides, seats and map. */
  get match(): m.Match {
    return this.#match;
  }

  /** Returns the player's seat. Let nobody in for whom it throws, as it does with WRONG_JOIN_TOKEN or SEAT_GONE. */
  async checkJoin(playerId: string, joinToken: string): Promise<m.Seat> {
    const match = await this.#inTurn(playerId, () => this.api.joinMatch({ id: this.id, playerId, joinToken }));
    this.#update(match);
    const seat = seatsOf(match).find(({ id }) => id === playerId);
    if (!seat) throw new LineupError(Code.FAILED_PRECONDITION, "SEAT_GONE", "the player has no seat in the match");
    return seat;
  }

  /** The seat is held for the playlist's `server.reconnect`, unless the leave is final. If the match is over, nothing happens. */
  async reportLeave(playerId: string, { final = false } = {}): Promise<void> {
    this.#update(await this.#inTurn(playerId, () => this.api.leaveMatch({ id: this.id, playerId, final })).catch(ignoring("WRONG_MATCH_STATE")));
  }

  /** Keeps the match full, or with `seats` adds so many players to each side, once. */
  async startBackfill(seats?: Record<string, number>): Promise<void> {
    this.#update(await this.#inTurn(backfill, () => this.api.startBackfill({ id: this.id, seats })));
  }

  async cancelBackfill(): Promise<void> {
    this.#update(await this.#inTurn(backfill, () => this.api.cancelBackfill({ id: this.id })).catch(ignoring("NO_BACKFILL")));
  }

  /** Files each side's place, by its name, where 1 is best. That ends the match. It is sent until Lineup answers. */
  async fileResult(places: Record<string, number>, { players = {}, mode }: ResultOptions = {}): Promise<m.RateResultResponse> {
    const sides = Object.entries(places).map(([name, place]) => ({ name, place, players: [] as Input<m.ResultPlayer>[] }));
    const named = Object.entries(players);
    await this.#earlierReports();
    // The stream may not yet have told of a player who is named.
    const match = named.length ? await this.api.getMatch({ id: this.id }, { patienceMs: Infinity }) : this.#match;
    let playersMoved = false;
    for (const [id, { side: moved, ...figures }] of named) {
      const seated = [...seatsOf(match), ...match.departed].find((seat) => seat.id === id)?.side;
      const side = sides.find(({ name }) => name === (moved ?? seated));
      if (!side) throw invalidField("players", `${JSON.stringify(id)} is on none of the sides that have a place`);
      side.players.push({ ...figures, id });
      playersMoved ||= side.name !== seated;
    }
    return this.api.rateResult({ matchId: this.id, playlist: match.playlist, sides, playersMoved, mode });
  }

  /** Calls off a match that could not get going. Those at fault get a cooldown, and the rest search again. */
  async abort(atFault: string[] = []): Promise<void> {
    await this.#earlierReports();
    this.#update(await this.api.abortMatch({ id: this.id, atFault }));
  }

  /** Ends the match with no result, which frees the server. */
  async end(): Promise<void> {
    await this.#earlierReports();
    this.#update(await this.api.endMatch({ id: this.id }));
  }

  /** Keeps the calls about one player, or about backfill, in order. Otherwise a leave that is retried could drop one who has come back. */
  #inTurn(subject: string, report: () => Promise<m.Match>): Promise<m.Match> {
    const mine = this.#lastReports.get(subject)?.then(report, report) ?? report();
    this.#lastReports.set(subject, mine);
    return mine.finally(() => this.#lastReports.get(subject) === mine && this.#lastReports.delete(subject));
  }

  /** Lineup works out the leavers from the reports that it has when the match ends. */
  #earlierReports(): Promise<unknown> {
    return Promise.allSettled(this.#lastReports.values());
  }

  async #watch(): Promise<void> {
    try {
      for await (const match of changesOf(this.api, this.#match, undefined, (up) => this.emit("link", up))) this.#update(match);
    } catch (error) {
      // Lineup forgets a match, and so its credential, some time after its end.
      if (hasReason(error, "UNKNOWN_MATCH", "INVALID_CREDENTIAL")) this.#update({ ...this.#match, state: "ENDED" }, true);
      else if (!hasReason(error, "CLOSED")) this.emit("error", error as LineupError);
    }
  }

  /** Replies and the stream overtake one another, so only what is newer counts. */
  #update(match: m.Match | undefined, newer = match && eventNumber(match) > eventNumber(this.#match)): void {
    const before = this.#match;
    if (!match || !newer || isOver(before)) return;
    this.#match = match;
    const known = new Set(sentSeats(before).map((seat) => seat.id));
    const added = sentSeats(match).filter((seat) => !known.has(seat.id));
    if (added.length) this.emit("playersAdded", added);
    this.emit("change", match);
    if (isOver(match)) this.emit("ended", match);
  }
}
