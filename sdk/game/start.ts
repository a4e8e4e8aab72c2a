import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { runMatches } from "./server.js";
import { createSite } from "./site.js";

const port = Number(process.env.PORT ?? 8000);
const lineupAddress = process.env.LINEUP_HTTP ?? "127.0.0.1:8001";
const lineupUrl = `http://${lineupAddress}`;

// Secrets go in the environment, since anybody on the machine can read a command line.
const tokenSecret = randomBytes(32).toString("hex");
const env = { ...process.env, LINEUP_JWT_SECRET: tokenSecret, LINEUP_SERVER_KEY: randomBytes(32).toString("hex") };
const serverKey = execFileSync("dist/lineup", ["key", "/play"], { env, encoding: "utf8" });

const flags = ["--config=lineup.yaml", `--http=${lineupAddress}`, "--grpc=127.0.0.1:0", "--log-level=warning"];
const origins = [`--cors-origin=http://127.0.0.1:${port}`, `--cors-origin=http://localhost:${port}`];
const lineup = spawn("dist/lineup", ["serve", ...flags, ...origins], { env, stdio: "inherit" });

// Neither process outlives the other.
lineup.on("exit", (status) => process.exit(status ?? 1));
for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "exit"]) process.on(event, () => lineup.kill());

while (!(await fetch(`${lineupUrl}/readyz`).catch(() => undefined))?.ok) await setTimeout(100);
const site = createSite(lineupUrl, tokenSecret).listen(port, "127.0.0.1");
await once(site, "listening");
console.log(`Open http://127.0.0.1:${port} in two tabs. Ctrl-C stops everything.`);
await runMatches(site, lineupUrl, serverKey);
