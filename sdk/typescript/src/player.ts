import { Api } from "./api.gen.js";
import { type Input, mapOf } from "./codec.js";
import type { Credential } from "./credential.js";
import { Emitter, tell } from "./emitter.js";
import { closed, Code, endOf, hasReason, ignoring, LineupError, SearchEnded, unreachable } from "./errors.js";
import { type CallOptions, Link, type Options } from "./link.js";
import type * as m from "./messages.gen.js";
import { ping } from "./ping.js";
import { Prompt, type ReadyCheckPrompt } from "./readycheck.js";
import { Bell, Scope } from "./scope.js";
import { latestTicket, outcome, type OwnAssignment, ownAssignment, sameSearch } from "./search.js";

export interface PlayerEvents {
  /** All that stand, whenever one comes or goes. */
  invitations: m.Invitation[];
  /** It is undefined once the player is in none. */
  party: m.Party | undefined;
  /** Their own or their party's ticket, at each step of its search. */
  progress: m.Ticket;
  /** Once for each check that this player must answer. With no listener, a party's member and a private match's player accept. */
  readyCheck: ReadyCheckPrompt;
  /** That check is answered or over. */
  readyCheckClosed: ReadyCheckPrompt;
  /** Start a server, and call reportHost. */
  hostRequest: m.HostRequest;
  /** Connect. It comes again if the host changes. */
  assignment: OwnAssignment;
  /** A search ended with no match. */
  searchEnded: SearchEnded;
  result: m.PlayerResult;
  correction: m.PlayerCorrection;
  /** After the others, for the first status and any change. It has the cooldown and the ban. */
  status: m.PlayerStatus;
  /** The stream has broken (false), or is back (true). */
  link: boolean;
  /** Lineup refused the stream for good, as for a bad token. The client is then closed. */
  error: LineupError;
}

/** What a player brings to a ticket or a party. `latency` defaults to what measureRegions found. */
export type PlayerDetails = Input<Omit<m.Player, "id">>;

export interface FindOptions extends PlayerDetails {
  onProgress?: ((ticket: m.Ticket) => unknown) | undefined;
  /** With neither this nor a `readyCheck` listener, every check is accepted. */
  onReadyCheck?: ((check: ReadyCheckPrompt) => unknown) | undefined;
  /** Cancels the ticket. If it is too late for that, the assignment is returned. */
  signal?: AbortSignal | undefined;
}

export type PrivateMatchOptions = Input<Pick<m.CreateMatchRequest, "sides" | "map" | "region" | "skipReadyCheck">>;

/** An update that the game did not ask for fails nothing if the player has left meanwhile. */
const updateRefusals = ["UNKNOWN_PARTY", "NOT_INVITED"] as const;

/** One player's link to Lineup. It opens their stream at once, so add listeners before the next `await`. */
export class PlayerClient extends Emitter<PlayerEvents> {
  /** The other calls, such as those for ratings and leaderboards. */
  readonly api: Api;
  readonly playerId: string;
  readonly #scope = new Scope();
  readonly #changed = new Bell();
  readonly #searches = new Map<Promise<unknown>, AbortSignal | undefined>();
  readonly #patienceMs: number;
  #status: m.PlayerStatus | undefined;
  #prompt: Prompt | undefined;
  #latency: Record<string, number> | undefined;
  #partyDetails: PlayerDetails | undefined;
  #lastFault: unknown;

  /** A Lineup with no authentication needs no credential. */
  constructor(url: string, playerId: string, credential: Credential = "", options: Options = {}) {
    super();
    const link = new Link(this.#scope, url, credential, options);
    this.api = new Api(link);
    this.playerId = playerId;
    this.#patienceMs = link.patienceMs;
    void this.#watch();
  }

  /** The latest. It is undefined until the first has come. */
  get status(): m.PlayerStatus | undefined {
    return this.#status;
  }

  /** Waits for the first status. */
  async ready({ signal }: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    const wait = this.#scope.child(signal).endAfter(this.#patienceMs, () => unreachable(this.#lastFault));
    await this.#changed.until(wait, () => this.#status).finally(() => wait.end());
  }

  /** Ends the stream and every call. It cancels no ticket. */
  close(): void {
    this.#scope.end(closed());
  }

  /** Pings every region, and keeps the milliseconds for tickets and the player's party. One that does not answer is left out. */
  async measureRegions(): Promise<Record<string, number>> {
    const { regions } = await this.api.listRegions();
    const trips = await Promise.all(regions.map(async (region): Promise<[string, number]> => [region.id, await ping(this.#scope, region)]));
    const answered = trips.filter(([, ms]) => ms < Infinity);
    this.#latency = answered.length ? mapOf(answered) : undefined;
    if (this.#latency) await this.#updateMember((await this.#readStatus()).party);
    return mapOf(answered);
  }

  /**
   * Queues the player, or the party that they lead, and waits for their assignment. It follows a search that is
   * live already, unless that is being cancelled. It throws SearchEnded if the search ends with no match.
   */
  findMatch(playlists: string[], options: FindOptions = {}): Promise<OwnAssignment> {
    const search = this.#search(playlists, options).finally(() => this.#searches.delete(search));
    this.#searches.set(search, options.signal);
    return search;
  }

  createParty(details?: PlayerDetails): Promise<m.Party> {
    return this.#enter(details, (player) => this.api.createParty({ player }));
  }

  /** Takes up an invitation. For a member, it replaces their details. */
  joinParty(id: string, details?: PlayerDetails): Promise<m.Party> {
    return this.#enter(details, (player) => this.api.joinParty({ id, player }));
  }

  joinPartyByCode(code: string, details?: PlayerDetails): Promise<m.Party> {
    return this.#enter(details, (player) => this.api.joinPartyByCode({ code, player }));
  }

  async invite(inviteeId: string): Promise<m.Party> {
    return this.api.inviteToParty({ ...(await this.#inParty()), inviteeId });
  }

  async createJoinCode({ renew = false } = {}): Promise<string> {
    return (await this.api.createJoinCode({ ...(await this.#inParty()), renew })).joinCode;
  }

  /** Leaves the player's party, if they are in one. With an id, it turns that party's invitation down. */
  async leaveParty(id?: string): Promise<void> {
    id ??= (await this.#readStatus()).partyId;
    if (id) await this.api.leaveParty({ id, playerId: this.playerId }).catch(ignoring("UNKNOWN_PARTY"));
  }

  async kick(memberId: string): Promise<m.Party> {
    return this.api.kickFromParty({ ...(await this.#inParty()), memberId });
  }

  async handOver(memberId: string): Promise<m.Party> {
    return this.api.handOverParty({ ...(await this.#inParty()), memberId });
  }

  /** Starts an unrated match of the party's members. Each of them, the leader too, then gets `readyCheck` and `assignment`. */
  async startPrivateMatch(playlist: string, options: PrivateMatchOptions = {}): Promise<m.Match> {
    return this.api.createMatch({ ...options, playlist, partyId: (await this.#inParty()).id });
  }

  async reportHost(matchId: string, connection: string): Promise<void> {
    await this.api.reportHost({ id: matchId, playerId: this.playerId, connection });
  }

  /** Gives up the player's seat, if they have one. */
  async leaveMatch(): Promise<void> {
    const id = (await this.#readStatus()).assignment?.matchId;
    if (id) await this.api.leaveMatch({ id, playerId: this.playerId, final: true }).catch(ignoring("WRONG_MATCH_STATE"));
  }

  /** The stream may not yet show what the call before did. */
  #readStatus(options?: CallOptions): Promise<m.PlayerStatus> {
    return this.api.getPlayerStatus({ playerId: this.playerId }, options);
  }

  async #inParty(): Promise<{ id: string; playerId: string }> {
    const id = (await this.#readStatus()).partyId;
    if (!id) throw new LineupError(Code.NOT_FOUND, "UNKNOWN_PARTY", "the player is in no party");
    return { id, playerId: this.playerId };
  }

  #player(details: PlayerDetails): Input<m.Player> {
    return { ...details, id: this.playerId, latency: details.latency ?? this.#latency };
  }

  async #enter(details: PlayerDetails = {}, call: (player: Input<m.Player>) => Promise<m.Party>): Promise<m.Party> {
    const party = await call(this.#player(details));
    this.#partyDetails = details;
    return party;
  }

  /** A party queues with what its members last told it. What the game has not given, as after a restart, stays as the party has it. */
  async #updateMember(party: m.Party | undefined, details: PlayerDetails = {}, signal?: AbortSignal): Promise<void> {
    const kept = party?.members.find(({ id }) => id === this.playerId);
    const given = Object.entries<unknown>(details).filter(([, value]) => value !== undefined);
    if (!party || !kept || !(given.length || this.#latency)) return;
    const own: PlayerDetails = { ...this.#partyDetails, ...Object.fromEntries(given) };
    const player = { ...(this.#partyDetails ? {} : kept), ...own, id: this.playerId, latency: own.latency ?? this.#latency ?? kept.latency };
    await this.api.joinParty({ id: party.id, player }, { signal }).catch(given.length ? undefined : ignoring(...updateRefusals));
    this.#partyDetails &&= own;
  }

  #cancelledSearches(): Promise<unknown>[] {
    return [...this.#searches].filter(([, signal]) => signal?.aborted).map(([search]) => search);
  }

  async #search(playlists: string[], { onProgress, onReadyCheck, signal, ...details }: FindOptions): Promise<OwnAssignment> {
    // Otherwise this search would adopt the ticket that one of those is cancelling.
    const cancelled = this.#cancelledSearches();
    if (cancelled.length) await Promise.allSettled(cancelled);
    else if (this.#status?.ticket && onProgress) void tell(onProgress, this.#status.ticket);
    const stops = [onReadyCheck && this.on("readyCheck", onReadyCheck), onProgress && this.on("progress", onProgress)];
    if (this.#prompt && onReadyCheck) void tell(onReadyCheck, this.#prompt);
    else if (this.#prompt && !this.count("readyCheck")) void tell(this.#prompt.accept, undefined);
    try {
      return await this.#follow(await this.#queue(playlists, details, signal), signal);
    } catch (error) {
      throw error === signal?.reason ? new SearchEnded("CANCELLED", "PLAYER_CANCELLED", "The search was cancelled before it began.") : error;
    } finally {
      for (const stop of stops) stop?.();
    }
  }

  async #queue(playlists: string[], details: PlayerDetails, signal?: AbortSignal): Promise<m.Ticket> {
    await this.ready(this.#status ? {} : { signal });
    // With a ticket to cancel, the read must go through.
    const { ticket, party, partyId } = await this.#readStatus(this.#status?.ticket ? {} : { signal });
    if (ticket) return ticket;
    await this.#updateMember(party, details, signal);
    signal?.throwIfAborted();
    try {
      // It is not given the signal, since a try that was cut short could leave a ticket that nobody cancels.
      return await this.api.createTicket(partyId ? { playlists, partyId } : { playlists, players: [this.#player(details)] });
    } catch (error) {
      const live = hasReason(error, "ALREADY_QUEUED") && (await this.#readStatus()).ticket;
      if (live) return live;
      throw error;
    }
  }

  async #follow(ticket: m.Ticket, signal?: AbortSignal): Promise<OwnAssignment> {
    let tooLateToCancel = "";
    const cancellation = () => (ticket.id === tooLateToCancel ? undefined : signal);
    for (;;) {
      try {
        const seen = this.#status;
        // A status with another ticket may be from before this one or after it. One that is read now cannot be from before.
        const status = seen && latestTicket(seen)?.id === ticket.id ? seen : await this.#readStatus({ patienceMs: Infinity, signal: cancellation() });
        const latest = latestTicket(status);
        ticket = latest && sameSearch(latest, ticket) ? latest : await this.api.getTicket({ id: ticket.id });
        const end = outcome(ticket, status);
        if (end instanceof SearchEnded) throw end;
        if (end) return end;
        const wait = this.#scope.child(cancellation());
        await this.#changed.until(wait, () => this.#status !== seen).finally(() => wait.end());
      } catch (error) {
        if (error !== signal?.reason) throw error;
        const ended = await this.api.cancelTicket({ id: ticket.id, playerId: this.playerId }).catch(ignoring("ALREADY_ASSIGNED"));
        if (ended) throw endOf(ended);
        tooLateToCancel = ticket.id;
      }
    }
  }

  async #watch(): Promise<void> {
    const onLink = (up: boolean, cause?: unknown) => {
      this.#lastFault = cause;
      this.emit("link", up);
    };
    try {
      for await (const event of this.api.watchPlayer({ playerId: this.playerId }, { onLink })) {
        if (event.status && (event.changes.length || !this.#status)) this.#announce(event, event.status);
        else this.#status = event.status ?? this.#status;
        this.#changed.ring();
      }
    } catch (error) {
      if (this.#scope.signal.aborted) return;
      this.#scope.end(error);
      this.emit("error", error as LineupError);
    }
  }

  #announce({ changes, at }: m.PlayerEvent, status: m.PlayerStatus): void {
    this.#status = status;
    const { ticket, readyCheck, hostRequest, endedTicket, result, correction } = status;
    const assignment = ownAssignment(status);
    if (readyCheck?.id === this.#prompt?.id) this.#prompt?.setDeadline(readyCheck?.deadline, at);
    for (const change of changes) {
      if (change === "RESULT" && result) this.emit("result", result);
      if (change === "CORRECTION" && correction) this.emit("correction", correction);
      if (change === "ENDED_TICKET" && endedTicket && endedTicket.state !== "ASSIGNED") this.emit("searchEnded", endOf(endedTicket));
      if (change === "INVITATIONS") this.emit("invitations", status.invitedBy);
      if (change === "PARTY") this.emit("party", status.party);
      if (change === "TICKET" && ticket) this.emit("progress", ticket);
      if (change === "READY_CHECK") this.#replacePrompt(status, at);
      if (change === "HOST_REQUEST" && hostRequest) this.emit("hostRequest", hostRequest);
      if (change === "ASSIGNMENT" && assignment) this.emit("assignment", assignment);
    }
    this.emit("status", status);
  }

  #replacePrompt({ readyCheck, party, ticket }: m.PlayerStatus, at?: Date): void {
    const before = this.#prompt;
    const prompt = (this.#prompt = readyCheck?.mustAnswer ? new Prompt(this.api, this.playerId, readyCheck) : undefined);
    if (before) this.emit("readyCheckClosed", before);
    if (!prompt) return;
    prompt.setDeadline(readyCheck?.deadline, at);
    // Nobody calls findMatch for a party's member or a private match, and they would be blamed for their silence.
    const led = (party?.leaderId ?? this.playerId) !== this.playerId || ticket?.private;
    const finding = this.#searches.size > 0 && !this.#cancelledSearches().length;
    if ((led || finding) && !this.count("readyCheck")) void tell(prompt.accept, undefined);
    else this.emit("readyCheck", prompt);
  }
}
