import { encode } from "./codec.js";
import { invalidField } from "./errors.js";
import { shapes } from "./shapes.gen.js";

export interface Route {
  verb: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  request: string;
  reply: string;
}

/** A request that is ready to send, as often as it takes. */
export interface Prepared {
  method: string;
  path: string;
  body?: string;
}

export function prepare(route: Route, request: object): Prepared {
  const fields = new Map(Object.entries(encode(route.request, request)));
  if (shapes[route.request]?.requestId && !fields.has("request_id")) fields.set("request_id", randomId());
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const id = (fields.get(name) ?? "") as string;
    fields.delete(name);
    // A URL drops these from its path however they are escaped, which would make it another call.
    if (/^\.{0,2}$/.test(id)) throw invalidField(name, id ? `"${id}" cannot be put in a URL` : "is required");
    return encodeURIComponent(id);
  });
  if (route.verb === "POST" || route.verb === "PUT") return { method: route.verb, path, body: JSON.stringify(Object.fromEntries(fields)) };
  const query = new URLSearchParams([...fields].flatMap(([name, value]) => [value].flat().map((item) => [name, String(item)]))).toString();
  return { method: route.verb, path: query ? `${path}?${query}` : path };
}

/** A page that is served over plain HTTP has no randomUUID. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
