// What is this language's own, against a stand-in for Lineup. tests/sdk has the scenarios against the real one.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { inspect } from "node:util";
import { type Credential, PlayerClient, ServerClient } from "@lineup-mm/client";

const quick = { firstPauseMs: 1 };

async function serve(t: TestContext, answer: (request: IncomingMessage, response: ServerResponse) => unknown): Promise<string> {
  const server = createServer((request, response) => void answer(request, response)).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function apiOf(t: TestContext, url: string, credential: Credential = "") {
  const client = new ServerClient(url, credential, quick);
  t.after(() => client.close());
  return client.api;
}

function playerOf(t: TestContext, url: string, id = "fox") {
  const player = new PlayerClient(url, id, undefined, quick);
  t.after(() => player.close());
  return player;
}

const stream = { "Content-Type": "text/event-stream" };
const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const refuse = (response: ServerResponse, status: number, code: number, reason: string, metadata = {}) =>
  response.writeHead(status).end(JSON.stringify({ code, reason, metadata }));

test("a stream reads the same wherever it is split, and resumes after its last whole event", async (t) => {
  const bytes = Buffer.from(`: open\r\n\r\nid: 1\r\ndata: {"number": 1,\r\ndata: "message": "é🦊"}\r\n\r\nevent: new\ndata: ?\n\nid: 2\n${event({ number: 2 })}id: 3\ndata: {"num`);
  let split = 0;
  t.mock.method(globalThis, "fetch", (_: string, { headers }: RequestInit) => {
    const after = new Headers(headers).get("Last-Event-ID");
    if (after) return new Response(null, { status: after === "2" ? 204 : 400 });
    const body = new ReadableStream({
      start(controller) {
        controller.enqueue(bytes.subarray(0, split));
        controller.enqueue(bytes.subarray(split));
        controller.close();
      },
    });
    return new Response(body, { headers: stream });
  });
  const api = apiOf(t, "http://127.0.0.1");
  for (; split <= bytes.length; split++) {
    const got = [];
    for await (const { number, message } of api.watchTicket({ id: "t" })) got.push(`${number}${message}`);
    assert.deepEqual(got, ["1é🦊", "2"], `split at ${split}`);
  }
});

test("a reply of another version is read", async (t) => {
  const last_event = { at: "2030-01-02T03:04:05.678901Z", searches: [{ estimated_wait: "12.400s", window: 0, rating: null }] };
  const url = await serve(t, (_, response) => response.end(JSON.stringify({ state: "NEW_STATE", novelty: 1, playlists: null, last_event })));
  const { state, playlists, matchId, queuedAt, lastEvent } = await apiOf(t, url).getTicket({ id: "t" });
  const search = lastEvent?.searches[0];
  assert.deepEqual([state, playlists, matchId, queuedAt, lastEvent?.step], ["NEW_STATE", [], "", undefined, "STEP_UNSPECIFIED"]);
  assert.deepEqual([lastEvent?.at?.toISOString(), search?.estimatedWait, search?.window, search?.rating], ["2030-01-02T03:04:05.678Z", 12.4, 0, undefined]);
});

test("a request has only what is set, and its ids stay text", async (t) => {
  const sent: string[] = [];
  const url = await serve(t, async (request, response) => {
    sent.push(`${request.url ?? ""} ${await text(request)}`.trim());
    response.end("{}");
  });
  const api = apiOf(t, `${url}/v1/`);
  await api.getRank({ playlist: "duel", playerId: "a/b?c#%", around: 0, season: 0 });
  await api.getRatings({ playlist: "duel", playerIds: ["a&b", "c+d"] });
  await api.createParty({ player: { id: "fox", canHost: false, roles: undefined, latency: { myRegion: 0 } } });
  await assert.rejects(api.getTicket({ id: ".." }), { reason: "INVALID_FIELD", metadata: { field: "id" } });
  await assert.rejects(api.createParty({ player: { latency: { eu: NaN } } }), { metadata: { field: "latency" } });
  // @ts-expect-error: plain JavaScript has nothing else to catch a slip.
  await assert.rejects(api.createParty({ player: { can_host: true } }), { metadata: { field: "can_host" } });
  assert.deepEqual(sent, [
    "/v1/playlists/duel/leaderboard/a%2Fb%3Fc%23%25?around=0",
    "/v1/playlists/duel/ratings?player_ids=a%26b&player_ids=c%2Bd",
    '/v1/parties {"player":{"id":"fox","latency":{"myRegion":0}}}',
  ]);
});

test("calls that are refused together ask for one new token, and outlast the provider's failure", async (t) => {
  const url = await serve(t, ({ headers }, response) => (headers.authorization === "Bearer 3" ? response.end("{}") : refuse(response, 401, 16, "TOKEN_EXPIRED")));
  let asked = 0;
  const api = apiOf(t, url, () => (++asked === 2 ? Promise.reject(new Error("down")) : `${asked}\n`));
  await Promise.all(Array.from({ length: 20 }, () => api.listRegions()));
  assert.equal(asked, 3);
});

test("a credential follows no redirect, and is in no error", async (t) => {
  const paths: unknown[] = [];
  const url = await serve(t, (request, response) => {
    paths.push(request.url);
    response.writeHead(307, { Location: "/elsewhere" }).end();
  });
  await assert.rejects(apiOf(t, url, "key").listRegions(), { reason: "UNEXPECTED_REPLY" });
  await assert.rejects(apiOf(t, url, "secret\nsecret").listRegions(), (error) => /INVALID_CREDENTIAL/.test(inspect(error)) && !/secret/.test(inspect(error)));
  assert.deepEqual(paths, ["/v1/regions"]);
});

test("a wait that is longer than the patience is left to the game", async (t) => {
  const url = await serve(t, (_, response) => refuse(response, 429, 8, "OVERLOADED", { retry_after: "3600" }));
  await assert.rejects(apiOf(t, url).listRegions(), { reason: "OVERLOADED" });
});

test("a listener that throws stops neither the others nor the stream", async (t) => {
  const logged = t.mock.method(console, "error", () => undefined);
  const party = (id: string) => event({ changes: ["PARTY", "NEW_CHANGE"], status: { party: { id } } });
  const player = playerOf(t, await serve(t, (_, response) => response.writeHead(200, stream).write(party("a") + party("b"))));
  player.on("party", () => assert.fail());
  player.on("party", () => Promise.reject(new Error()));
  await new Promise((resolve) => player.on("party", (now) => now?.id === "b" && resolve(now)));
  await new Promise(setImmediate);
  assert.equal(logged.mock.callCount(), 4);
});

test("a player may have the name of an object's property", async (t) => {
  const status = { player_id: "constructor", assignment: { connection: "here", side: "red", join_tokens: { constructor: "token" } } };
  const player = playerOf(t, await serve(t, (_, response) => response.writeHead(200, stream).write(event({ changes: ["ASSIGNMENT"], status }))), "constructor");
  assert.deepEqual(await new Promise((resolve) => player.on("assignment", (a) => resolve([a.side, a.role, a.joinToken]))), ["red", "", "token"]);
});

test("closing ends the calls, the stream and the timers", async (t) => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const ends: Promise<unknown>[] = [];
  let bothCame: (value: unknown) => void;
  const url = await serve(t, (_, response) => ends.push(once(response, "close")) === 2 && bothCame(true));
  const before = timers();
  const player = playerOf(t, url);
  const calls = [player.findMatch(["duel"]), player.api.listRegions()];
  await new Promise((resolve) => (bothCame = resolve));
  player.close();
  await Promise.all([...calls, player.createParty()].map((call) => assert.rejects(call, { reason: "CLOSED" })));
  await Promise.all(ends);
  assert.equal(timers(), before);
});

test("a leave that is retried is not overtaken by the same player's join", async (t) => {
  const reports: unknown[] = [];
  const url = await serve(t, ({ method, url }, response) => {
    if (url?.endsWith("/events")) return response.writeHead(200, stream).write(": open\n\n");
    if (method === "POST" && reports.push(url) === 1) return response.writeHead(502).end();
    return response.end(JSON.stringify({ id: "m", state: "RUNNING", sides: [{ players: [{ id: "fox" }] }] }));
  });
  const server = new ServerClient(url, "", quick);
  t.after(() => server.close());
  const match = await server.takeMatch("match.m.secret");
  await Promise.all([match.reportLeave("fox"), match.checkJoin("fox", "token")]);
  assert.deepEqual(reports, ["/v1/matches/m/leave", "/v1/matches/m/leave", "/v1/matches/m/join"]);
});

test("regions are pinged over UDP, or else over HTTP, or left out", async (t) => {
  const echo = createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => echo.close());
  echo.on("message", (probe, from) => echo.send(probe, from.port, from.address));
  await once(echo, "listening");
  const url: string = await serve(t, (request, response) => {
    if (request.url === "/down") return response.writeHead(502).end();
    const regions = [
      { id: "udp", ping_udp: `127.0.0.1:${echo.address().port}`, ping_url: `${url}/down` },
      { id: "http", ping_udp: "127.0.0.1:none", ping_url: `${url}/up` },
      { id: "down", ping_url: `${url}/down` },
      { id: "unlisted" },
    ];
    return response.end(JSON.stringify({ regions }));
  });
  assert.deepEqual(Object.keys(await playerOf(t, url).measureRegions()), ["udp", "http"]);
});
