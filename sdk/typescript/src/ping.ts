import type * as dgram from "node:dgram";
import type { Region } from "./messages.gen.js";
import { randomId } from "./request.js";
import type { Scope } from "./scope.js";

const probes = 4;
const udpMs = 1000;
const httpMs = 2500;

/** Returns the lowest round trip to a region in milliseconds, or Infinity if it does not answer. */
export async function ping(scope: Scope, { pingUdp, pingUrl }: Region): Promise<number> {
  // Asking for it in this way leaves a bundler for browsers nothing to resolve.
  const udp = (globalThis as { process?: Partial<typeof process> }).process?.getBuiltinModule?.("node:dgram");
  let trips = udp && pingUdp ? await overUdp(scope.child().endAfter(udpMs), udp, pingUdp) : [];
  if (!trips.length && pingUrl) trips = await overHttp(scope.child().endAfter(httpMs), pingUrl);
  scope.signal.throwIfAborted();
  return Math.ceil(Math.min(...trips));
}

async function overUdp(scope: Scope, udp: typeof dgram, address: string): Promise<number[]> {
  const trips: number[] = [];
  const sentAt = new Map<string, number>();
  const colon = address.lastIndexOf(":");
  const socket = udp.createSocket(address.startsWith("[") ? "udp6" : "udp4");
  socket.on("error", () => scope.end());
  socket.on("message", (echo) => {
    const began = sentAt.get(echo.toString());
    if (began !== undefined && trips.push(performance.now() - began) === probes) scope.end();
  });
  try {
    // Connecting first keeps the look-up of the name out of the times.
    socket.connect(Number(address.slice(colon + 1)), address.slice(0, colon).replace(/[[\]]/g, ""));
    await scope.race(new Promise((resolve) => socket.once("connect", resolve)));
    while (sentAt.size < probes) {
      const probe = randomId();
      sentAt.set(probe, performance.now());
      socket.send(probe);
      await scope.sleep(20);
    }
    await scope.ended();
  } catch {
    // What came back before the end still counts.
  }
  scope.end();
  socket.close();
  return trips;
}

async function overHttp(scope: Scope, url: string): Promise<number[]> {
  const trips: number[] = [];
  try {
    while (trips.length < probes) {
      const began = performance.now();
      // With no-cors a page can time any URL, though it cannot see the status.
      const response = await fetch(url, { signal: scope.signal, mode: "no-cors", cache: "no-store", credentials: "omit" });
      if (response.status >= 500) break;
      trips.push(performance.now() - began);
      await response.arrayBuffer();
    }
  } catch {
    // What came back before the end still counts.
  }
  scope.end();
  return trips;
}
