import { endOf, SearchEnded } from "./errors.js";
import type { Assignment, PlayerStatus, Ticket } from "./messages.gen.js";

/** An assignment, with this player's own part picked out. `side` is theirs too. */
export interface OwnAssignment extends Assignment {
  /** What to show the game server. */
  joinToken: string;
  role: string;
}

/** It is undefined between two hosts, when there is nowhere to connect. */
export function ownAssignment({ assignment, playerId }: PlayerStatus): OwnAssignment | undefined {
  if (!assignment || (assignment.hostId && !assignment.connection)) return undefined;
  const { sides, side, joinTokens, roles } = assignment;
  return { ...assignment, side: sides[playerId] ?? side, joinToken: joinTokens[playerId] ?? "", role: roles[playerId] ?? "" };
}

export function latestTicket(status: PlayerStatus): Ticket | undefined {
  return status.ticket ?? status.endedTicket;
}

/** An aborted start gives a search a new ticket, with the same queue time. */
export function sameSearch(a: Ticket, b: Ticket): boolean {
  return a.queuedAt?.getTime() === b.queuedAt?.getTime();
}

/** Says what came of a ticket, given a status that is no older. It is undefined while the search goes on. */
export function outcome(ticket: Ticket, status: PlayerStatus): OwnAssignment | SearchEnded | undefined {
  if (status.ticket?.id === ticket.id) return undefined;
  if (ticket.state !== "ASSIGNED") return endOf(ticket);
  if (status.assignment?.matchId === ticket.matchId) return ownAssignment(status);
  return new SearchEnded(ticket.state, "SEAT_GONE", "A match was found, but the player no longer has a seat in it.");
}
