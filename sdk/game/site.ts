import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { SignJWT } from "jose";

const files = new Map([
  ["/", { path: "index.html", type: "text/html" }],
  ["/style.css", { path: "style.css", type: "text/css" }],
  ["/page.js", { path: "dist/page.js", type: "text/javascript" }],
]);

/** Serves the page and the login. */
export function createSite(lineupUrl: string, tokenSecret: string): Server {
  // This login believes any name. Yours would check a password, or a platform's ticket, before it signs.
  async function logIn(name: string): Promise<string> {
    const token = await new SignJWT({ sub: name, iss: "lineup", aud: "lineup" })
      .setProtectedHeader({ alg: "HS256" })
      .setExpirationTime("10m")
      .sign(Buffer.from(tokenSecret));
    return JSON.stringify({ lineupUrl, token });
  }

  async function answer({ method, url = "" }: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const file = files.get(pathname);
    if (file) response.setHeader("Content-Type", `${file.type}; charset=utf-8`).end(await readFile(file.path));
    else if (method === "POST" && pathname === "/login") response.end(await logIn(searchParams.get("name") ?? ""));
    else response.writeHead(404).end();
  }

  return createServer((request, response) => {
    answer(request, response).catch(() => response.writeHead(500).end());
  });
}
