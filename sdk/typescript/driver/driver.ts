// The scenarios in tests/sdk run the client through this program, with one JSON command or reply a line.
import { createInterface } from "node:readline";
import { LineupError, PlayerClient, ServerClient } from "@lineup-mm/client";
import type { Match, Options, OwnAssignment, Party, ReadyCheckPrompt, RunningMatch } from "@lineup-mm/client";

/** It has the fields of every command. */
interface Command {
  id: number;
  do: string;
  url: string;
  tokens: string[];
  credential: string;
  call_timeout_ms?: number;
  idle_timeout_ms?: number;
  patience_ms?: number;
  first_pause_ms?: number;
  no_prompt?: boolean;
  player_id: string;
  playlists: string[];
  cancel_last?: boolean;
  latency?: Record<string, number>;
  party_id: string;
  code: string;
  playlist: string;
  sides?: { name: string; player_ids: string[] }[];
  map?: string;
  match_id: string;
  connection: string;
  address: string;
  join_token: string;
  final?: boolean;
  places: Record<string, number>;
}

let player: PlayerClient;
let server: ServerClient;
let client: PlayerClient | ServerClient | undefined;
let match: RunningMatch;
let check: ReadyCheckPrompt;
let search: AbortController;

const write = (line: object) => console.log(JSON.stringify(line));
const emit = (event: string, fields = {}) => write({ event, ...fields });

const optionsOf = (c: Command): Options => ({
  callTimeoutMs: c.call_timeout_ms,
  idleTimeoutMs: c.idle_timeout_ms,
  patienceMs: c.patience_ms,
  firstPauseMs: c.first_pause_ms,
});
const showAssignment = (a: OwnAssignment) => ({ match_id: a.matchId, connection: a.connection, side: a.side, join_token: a.joinToken });
const hasChances = ({ sides }: Match) => sides[0]?.winChance !== undefined;
const showParty = (party?: Party) => ({ party_id: party?.id ?? "", members: party?.members.map(({ id }) => id) ?? [] });

function startPlayer(c: Command): Promise<void> {
  const token = () => {
    emit("token_asked");
    return (c.tokens.length > 1 ? c.tokens.shift() : c.tokens[0]) ?? "";
  };
  client = player = new PlayerClient(c.url, c.player_id, token, optionsOf(c));
  player.on("status", () => emit("status"));
  player.on("link", (up) => emit("link", { up }));
  player.on("invitations", (all) => emit("invitations", { invitations: all.map((i) => ({ party_id: i.partyId, inviter_id: i.inviterId })) }));
  player.on("party", (party) => emit("party", showParty(party)));
  player.on("progress", ({ id, state }) => emit("progress", { ticket_id: id, state }));
  const stopPrompting = player.on("readyCheck", (asked) => {
    check = asked;
    emit("ready_check", { match_id: check.matchId, seconds_left: check.secondsLeft });
  });
  if (c.no_prompt) stopPrompting();
  player.on("readyCheckClosed", () => emit("ready_check_closed"));
  player.on("hostRequest", ({ matchId }) => emit("host_request", { match_id: matchId }));
  player.on("assignment", (assignment) => emit("assignment", showAssignment(assignment)));
  player.on("searchEnded", ({ state, reason }) => emit("search_ended", { state, reason }));
  player.on("result", ({ matchId, outcome, ratingChange }) =>
    emit("result", { match_id: matchId, outcome, rating_before: ratingChange?.before?.rating, rating_after: ratingChange?.after?.rating }),
  );
  return player.ready();
}

function hold(taken: RunningMatch) {
  match = taken;
  match.on("link", (up) => emit("link", { up }));
  match.on("playersAdded", (seats) => emit("players_added", { player_ids: seats.map(({ id }) => id) }));
  match.on("change", (now) => emit("match_changed", { player_ids: now.departed.map(({ id }) => id), rated: hasChances(now) }));
  match.on("ended", () => emit("match_ended"));
  const sides = Object.fromEntries(match.match.sides.map((side) => [side.name, side.players.map(({ id }) => id)]));
  return { match_id: match.id, sides, rated: hasChances(match.match) };
}

const commands: Record<string, (c: Command) => unknown> = {
  player: startPlayer,
  measure_regions: async () => ({ latency: await player.measureRegions() }),
  find_match: async ({ playlists, latency, cancel_last }) => {
    if (cancel_last) search.abort();
    search = new AbortController();
    return showAssignment(await player.findMatch(playlists, { latency, signal: search.signal }));
  },
  cancel_search: () => search.abort(),
  accept: () => check.accept(),
  decline: () => check.decline(),
  create_party: async () => showParty(await player.createParty()),
  join_party: async (c) => showParty(await player.joinParty(c.party_id)),
  join_party_by_code: async (c) => showParty(await player.joinPartyByCode(c.code)),
  invite: async (c) => showParty(await player.invite(c.player_id)),
  leave_party: () => player.leaveParty(),
  create_join_code: async () => ({ code: await player.createJoinCode() }),
  start_private_match: async ({ playlist, sides, map }) => {
    const { id } = await player.startPrivateMatch(playlist, { map, sides: sides?.map((side) => ({ name: side.name, playerIds: side.player_ids })) });
    return { match_id: id };
  },
  report_host: (c) => player.reportHost(c.match_id, c.connection),

  server: (c) => {
    client = server = new ServerClient(c.url, c.credential, optionsOf(c));
    server.on("link", (up) => emit("link", { up }));
  },
  take_match: async (c) => hold(await server.takeMatch(c.credential)),
  next_match: async (c) => hold(await server.nextMatch(c.address)),
  check_join: async (c) => {
    const { side, rating } = await match.checkJoin(c.player_id, c.join_token);
    return { side, rated: rating !== undefined };
  },
  report_leave: (c) => match.reportLeave(c.player_id, { final: c.final }),
  start_backfill: () => match.startBackfill(),
  cancel_backfill: () => match.cancelBackfill(),
  end: () => match.end(),
  file_result: async (c) => ({ rated: (await match.fileResult(c.places)).rated }),
};

async function run(c: Command): Promise<void> {
  try {
    const command = commands[c.do];
    if (!command) throw new Error(`there is no command ${c.do}`);
    write({ id: c.id, ok: (await command(c)) ?? {} });
  } catch (error) {
    if (!(error instanceof LineupError)) throw error;
    write({ id: c.id, error: { reason: error.reason, metadata: error.metadata } });
  }
}

for await (const line of createInterface({ input: process.stdin })) void run(JSON.parse(line) as Command);
client?.close();
