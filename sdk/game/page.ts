import { type OwnAssignment, PlayerClient, type PlayerStatus } from "@lineup-mm/client";
import { complain, element, on, show, write } from "./dom.js";
import { hands, type Hello, type View } from "./rules.js";

async function logIn(name: string) {
  const response = await fetch(`/login?name=${encodeURIComponent(name)}`, { method: "POST" });
  return (await response.json()) as { lineupUrl: string; token: string };
}

async function start(name: string): Promise<void> {
  const { lineupUrl } = await logIn(name);
  const player = new PlayerClient(lineupUrl, name, async () => (await logIn(name)).token);
  player.on("status", draw);
  player.on("link", (up) => write("notice", up ? "" : "Reconnecting…"));
  player.on("error", complain);
  offerSearch(player);
  offerParty(player);
  player.on("assignment", (assignment) => play(player, assignment));
  showResults(player);

  await player.ready().catch((error: unknown) => {
    player.close();
    throw error;
  });
  // Each tab has its own sessionStorage, so two tabs can be two players.
  sessionStorage.setItem("name", name);
  showRanks(player).catch(complain);
}

/** The status says where the player is, even after a reload. */
function draw({ playerId, ticket, readyCheck, assignment, party }: PlayerStatus): void {
  show(assignment ? "game" : readyCheck?.mustAnswer ? "check" : ticket ? "search" : party ? "party" : "lobby");
  write("me", playerId);
  write("progress", ticket?.state === "SEARCHING" ? "Looking for a rival…" : "Waiting for your rival…");
  write("code", party?.joinCode);
  write("members", party?.members.map(({ id }) => id).join(" and "));
  element("friendly").hidden = party?.leaderId !== playerId || party.members.length < 2;
}

function offerSearch(player: PlayerClient): void {
  on("find", () => player.findMatch(["duel"]));
  // After a reload, or in a private match, there is a ticket but no findMatch to cancel.
  player.on("progress", ({ id }) => on("cancel", () => player.api.cancelTicket({ id })));
  player.on("searchEnded", complain);
  player.on("readyCheck", (check) => {
    on("accept", () => check.accept());
    on("decline", () => check.decline());
    element("time").animate({ width: ["100%", "0%"] }, check.secondsLeft * 1000);
  });
}

function offerParty(player: PlayerClient): void {
  on("create", async () => {
    await player.createParty();
    await player.createJoinCode();
  });
  on("join", (code) => player.joinPartyByCode(code));
  on("leave", () => player.leaveParty());
  on("friendly", () => player.startPrivateMatch("duel"));
}

function play(player: PlayerClient, assignment: OwnAssignment): void {
  const { matchId, connection, joinToken } = assignment;
  const hello: Hello = { matchId, playerId: player.playerId, joinToken };
  const socket = new WebSocket(new URL(connection, location.href.replace("http", "ws")));
  socket.onopen = () => socket.send(JSON.stringify(hello));
  socket.onmessage = ({ data }: MessageEvent<string>) => drawGame(JSON.parse(data) as View);
  socket.onclose = ({ code }) => {
    const seated = () => player.status?.assignment?.matchId === matchId;
    if (code === 4000) complain("You are playing in another tab.");
    else setTimeout(() => seated() && play(player, assignment), 300);
  };
  for (const hand of hands) on(hand, () => socket.send(hand));
  write("stakes", assignment.private ? "Friendly match: unrated" : "Ranked match");
  drawGame({ you: { name: player.playerId, wins: 0 }, rival: { name: "…", wins: 0 }, yourTurn: false });
}

function drawGame(view: View): void {
  for (const who of ["you", "rival"] as const) {
    write(`${who}-name`, view[who].name);
    write(`${who}-wins`, view[who].wins);
    write(`${who}-hand`, view[who].shown);
  }
  write("last", view.you.shown && `Your ${view.you.shown}, their ${view.rival.shown ?? ""}.`);
  write("turn", view.yourTurn ? "Choose a hand. Two wins take the match." : "Waiting for your rival…");
  element("hands").toggleAttribute("disabled", !view.yourTurn);
}

function showResults(player: PlayerClient): void {
  for (const next of ["progress", "assignment"] as const) player.on(next, () => write("outcome"));
  player.on("result", ({ outcome, ratingChange }) => {
    write("outcome", outcome === "WON" ? "You won!" : "You lost.");
    const { before, after } = ratingChange ?? {};
    write("change", before && after ? `Rating ${before.shown.toFixed()} → ${after.shown.toFixed()}` : "That match was unrated.");
    return showRanks(player);
  });
}

async function showRanks({ api, playerId }: PlayerClient): Promise<void> {
  const { tier, shown } = await api.getRating({ playlist: "duel", playerId });
  write("rank", tier ? `${tier.name} · ${shown.toFixed()}` : "Unranked");
  const { entries } = await api.getLeaderboard({ playlist: "duel", pageSize: 5 });
  const rows = entries.map((entry) => {
    const row = document.createElement("tr");
    for (const text of [entry.rank, entry.playerId, entry.shown.toFixed()]) row.insertCell().textContent = String(text);
    return row;
  });
  element("leaders").replaceChildren(...rows);
}

function enter(name: string): void {
  show("none");
  start(name).catch((error: unknown) => {
    complain(error);
    show("welcome");
  });
}

on("login", enter);
const remembered = sessionStorage.getItem("name");
if (remembered) enter(remembered);
