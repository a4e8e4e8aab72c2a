import type { Server } from "node:http";
import { type RunningMatch, ServerClient } from "@lineup-mm/client";
import { type WebSocket, WebSocketServer } from "ws";
import { beats, type Hand, hands, type Hello, type View, winsNeeded } from "./rules.js";

const games = new Map<string, Game>();

/** Takes every match that Lineup gives to this server, and lets its players in. */
export async function runMatches(site: Server, lineupUrl: string, key: string): Promise<never> {
  new WebSocketServer({ server: site, path: "/play", maxPayload: 1024 }).on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    socket.once("message", (hello: Buffer) => void admit(socket, hello).catch(() => socket.close()));
  });

  const lineup = new ServerClient(lineupUrl, key);
  for (;;) {
    const match = await lineup.nextMatch("/play");
    games.set(match.id, new Game(match));
    match.on("ended", () => games.delete(match.id));
  }
}

async function admit(socket: WebSocket, hello: Buffer): Promise<void> {
  const { matchId, playerId, joinToken } = JSON.parse(hello.toString()) as Hello;
  const game = games.get(matchId);
  // A player can hear of a match just before this server does. Their page tries again.
  if (!game) throw new Error("no such match");
  await game.match.checkJoin(playerId, joinToken);
  game.seat(playerId, socket);
}

interface Player {
  name: string;
  side: string;
  wins: number;
  hidden?: Hand;
  shown?: Hand;
  socket?: WebSocket;
}

class Game {
  readonly #players: Player[];
  #over = false;

  constructor(readonly match: RunningMatch) {
    // A server that restarts is given its matches again, and somebody may have left one meanwhile.
    const seats = [...match.match.sides.flatMap((side) => side.players), ...match.match.departed];
    this.#players = seats.map(({ id, side }) => ({ name: id, side, wins: 0 }));
    match.on("change", () => this.#checkSeats());
    match.on("ended", () => this.#players.forEach(({ socket }) => socket?.close()));
    this.#checkSeats();
  }

  seat(name: string, socket: WebSocket): void {
    const player = this.#players.find((p) => p.name === name);
    if (!player) return;
    // The same player may have the game open in another tab.
    player.socket?.close(4000);
    player.socket = socket;
    const leave = () => {
      if (player.socket === socket && !this.#over) this.match.reportLeave(name).catch(console.error);
    };
    if (socket.readyState !== socket.OPEN) leave();
    socket.on("close", leave);
    socket.on("message", (message: Buffer) => {
      player.hidden ??= hands.find((hand) => hand === message.toString());
      this.#playRound();
    });
    this.#show();
  }

  #playRound(): void {
    const [a, b] = this.#players;
    if (a?.hidden && b?.hidden && !this.#over) {
      if (beats(a.hidden, b.hidden)) a.wins++;
      if (beats(b.hidden, a.hidden)) b.wins++;
      for (const player of [a, b]) [player.shown, player.hidden] = [player.hidden, undefined];
    }
    const winner = this.#players.find(({ wins }) => wins === winsNeeded);
    if (winner) this.#finish(winner.side);
    this.#show();
  }

  /** Lineup frees the seat of a player who never comes, or does not come back. Whoever is left wins. */
  #checkSeats(): void {
    const { state, sides } = this.match.match;
    const left = sides.filter((side) => side.players.length > 0);
    if (state !== "RUNNING") this.#over = true;
    else if (left.length < 2) this.#finish(left[0]?.name);
  }

  #finish(winner?: string): void {
    if (this.#over) return;
    this.#over = true;
    const places = Object.fromEntries(this.#players.map(({ side }) => [side, side === winner ? 1 : 2]));
    (winner ? this.match.fileResult(places) : this.match.end()).catch(console.error);
  }

  #show(): void {
    const open = ({ name, wins, shown }: Player) => ({ name, wins, shown });
    for (const you of this.#players) {
      const rival = this.#players.find((player) => player !== you) ?? you;
      const view: View = { you: open(you), rival: open(rival), yourTurn: !you.hidden && !this.#over };
      you.socket?.send(JSON.stringify(view));
    }
  }
}
