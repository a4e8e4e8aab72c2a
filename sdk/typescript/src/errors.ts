import type { Ticket, TicketState } from "./messages.gen.js";

/** gRPC's status codes. */
export const Code = {
  CANCELLED: 1,
  UNKNOWN: 2,
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  ALREADY_EXISTS: 6,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  ABORTED: 10,
  OUT_OF_RANGE: 11,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  DATA_LOSS: 15,
  UNAUTHENTICATED: 16,
} as const;

/** The reasons for an error that this version knows. Any other passes through. */
export const ErrorReason = {
  /** The client's own: its patience ran out. The call may have been carried out. */
  UNREACHABLE: "UNREACHABLE",
  /** The client's own: it was closed. */
  CLOSED: "CLOSED",
  /** The client's own: what answered is not Lineup, as with a redirect or a proxy's page. */
  UNEXPECTED_REPLY: "UNEXPECTED_REPLY",

  ALREADY_ASSIGNED: "ALREADY_ASSIGNED",
  ALREADY_QUEUED: "ALREADY_QUEUED",
  BACKFILL_EXISTS: "BACKFILL_EXISTS",
  BANNED: "BANNED",
  BODY_TOO_LARGE: "BODY_TOO_LARGE",
  COOLDOWN: "COOLDOWN",
  CROSS_SITE: "CROSS_SITE",
  EVENTS_EXPIRED: "EVENTS_EXPIRED",
  EXPLANATION_TOO_SLOW: "EXPLANATION_TOO_SLOW",
  FORBIDDEN: "FORBIDDEN",
  INTERNAL: "INTERNAL",
  INVALID_CREDENTIAL: "INVALID_CREDENTIAL",
  INVALID_FIELD: "INVALID_FIELD",
  IN_PARTY: "IN_PARTY",
  MALFORMED_REQUEST: "MALFORMED_REQUEST",
  MISSING_CREDENTIAL: "MISSING_CREDENTIAL",
  NOT_ELIGIBLE: "NOT_ELIGIBLE",
  NOT_HOST: "NOT_HOST",
  NOT_INVITED: "NOT_INVITED",
  NOT_LEADER: "NOT_LEADER",
  NOT_OFFERED: "NOT_OFFERED",
  NOT_PLACED: "NOT_PLACED",
  NO_ARCHIVE: "NO_ARCHIVE",
  NO_BACKFILL: "NO_BACKFILL",
  NO_LEADERBOARD: "NO_LEADERBOARD",
  NO_REGION: "NO_REGION",
  OVERLOADED: "OVERLOADED",
  PARTY_CHANGED: "PARTY_CHANGED",
  PARTY_FULL: "PARTY_FULL",
  PARTY_LOCKED: "PARTY_LOCKED",
  PARTY_TOO_LARGE: "PARTY_TOO_LARGE",
  PLAYLIST_CLOSED: "PLAYLIST_CLOSED",
  PLAYLIST_PAUSED: "PLAYLIST_PAUSED",
  PRIVATE_MATCH: "PRIVATE_MATCH",
  RATE_LIMITED: "RATE_LIMITED",
  RATINGS_FROM_ANOTHER_PLAYLIST: "RATINGS_FROM_ANOTHER_PLAYLIST",
  REGION_DRAINED: "REGION_DRAINED",
  REQUEST_ID_REUSED: "REQUEST_ID_REUSED",
  RESULT_CONFLICT: "RESULT_CONFLICT",
  SEAT_GONE: "SEAT_GONE",
  SIGNING_KEYS_UNAVAILABLE: "SIGNING_KEYS_UNAVAILABLE",
  TOKEN_EXPIRED: "TOKEN_EXPIRED",
  TOO_MANY_STREAMS: "TOO_MANY_STREAMS",
  UNAVAILABLE: "UNAVAILABLE",
  UNKNOWN_JOIN_CODE: "UNKNOWN_JOIN_CODE",
  UNKNOWN_MATCH: "UNKNOWN_MATCH",
  UNKNOWN_PARTY: "UNKNOWN_PARTY",
  UNKNOWN_PLAYLIST: "UNKNOWN_PLAYLIST",
  UNKNOWN_RESULT: "UNKNOWN_RESULT",
  UNKNOWN_ROUTE: "UNKNOWN_ROUTE",
  UNKNOWN_SEASON: "UNKNOWN_SEASON",
  UNKNOWN_SERVER: "UNKNOWN_SERVER",
  UNKNOWN_TICKET: "UNKNOWN_TICKET",
  WRONG_ARCHIVE: "WRONG_ARCHIVE",
  WRONG_JOIN_TOKEN: "WRONG_JOIN_TOKEN",
  WRONG_MATCH_STATE: "WRONG_MATCH_STATE",
  WRONG_PLAYERS: "WRONG_PLAYERS",
} as const;

export type ErrorReason = keyof typeof ErrorReason;

/** A refusal, or a failure to reach Lineup. Branch on `reason`. */
export class LineupError extends Error {
  override name = "LineupError";

  constructor(
    readonly code: number,
    readonly reason: ErrorReason | (string & {}),
    message: string,
    readonly metadata: Record<string, string> = {},
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

/** A search that ended with no match. Its `reason` is the ticket's, such as SEARCH_TIMEOUT or PLAYER_CANCELLED. */
export class SearchEnded extends LineupError {
  override name = "SearchEnded";

  constructor(
    readonly state: TicketState,
    reason: string,
    message: string,
  ) {
    super(Code.ABORTED, reason, message);
  }
}

export function endOf({ state, lastEvent }: Ticket): SearchEnded {
  return new SearchEnded(state, lastEvent?.reason ?? "", lastEvent?.message ?? "");
}

export function invalidField(field: string, fault: string): LineupError {
  return new LineupError(Code.INVALID_ARGUMENT, "INVALID_FIELD", `${field}: ${fault}`, { field });
}

export function closed(): LineupError {
  return new LineupError(Code.CANCELLED, "CLOSED", "the client is closed");
}

export function unreachable(cause: unknown): LineupError {
  // Node's fetch says only that it failed, and keeps why in its own cause.
  const why = [cause, cause instanceof Error && cause.cause].flatMap((error) => (error instanceof Error ? [error.message] : []));
  return new LineupError(Code.UNAVAILABLE, "UNREACHABLE", ["Lineup could not be reached", ...why].join(": "), {}, { cause });
}

export function hasReason(error: unknown, ...reasons: ErrorReason[]): boolean {
  return error instanceof LineupError && (reasons as string[]).includes(error.reason);
}

/** Makes a promise's catch, for refusals that only say that the call came too late to matter. */
export function ignoring(...reasons: ErrorReason[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasReason(error, ...reasons)) throw error;
  };
}
