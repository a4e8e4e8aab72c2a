export const hands = ["rock", "paper", "scissors"] as const;
export type Hand = (typeof hands)[number];

export const winsNeeded = 2;

export function beats(a: Hand, b: Hand): boolean {
  return hands.indexOf(a) === (hands.indexOf(b) + 1) % hands.length;
}

/** The server sends this to a player after each change. It never has a hand that is still hidden. */
export interface View {
  you: { name: string; wins: number; shown?: Hand };
  rival: { name: string; wins: number; shown?: Hand };
  yourTurn: boolean;
}

/** A player's first message. Each later one is a hand. */
export interface Hello {
  matchId: string;
  playerId: string;
  joinToken: string;
}
