import { invalidField } from "./errors.js";
import type { AttributeValue } from "./messages.gen.js";
import { shapes } from "./shapes.gen.js";

/** A message as a request takes it: any field may be left out. */
export type Input<T> = [T] extends [Date | AttributeValue | boolean | undefined]
  ? T
  : T extends (infer Item)[]
    ? Input<Item>[]
    : string extends keyof T
      ? T
      : { [Field in keyof T]?: Input<T[Field]> | undefined };

type Kind = "json" | "time" | "duration" | { zero: string | number | boolean } | { message: string } | { list: Kind } | { map: Kind };

/** Has each field of a message, with its name in the API's JSON. */
export type Shape = Record<string, [string, Kind]>;

type Fields = Record<string, unknown>;

/** A map has no prototype, so a player may be called "constructor". */
export function mapOf<T>(entries: [string, T][]): Record<string, T> {
  return Object.setPrototypeOf(Object.fromEntries(entries), null) as Record<string, T>;
}

/** Reads a reply. It drops the fields that it does not know, and fills in those that are missing. */
export function decode(message: string, json: unknown): unknown {
  const fields = Object.entries(shapes[message] ?? {}).map(([field, [name, kind]]) => [field, read(kind, (json as Fields)[name] ?? undefined)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

function read(kind: Kind, json: unknown): unknown {
  if (typeof kind === "string") {
    if (json === undefined || kind === "json") return json;
    return kind === "time" ? new Date(json as string) : parseFloat(json as string);
  }
  if ("zero" in kind) return json ?? kind.zero;
  if ("message" in kind) return json ? decode(kind.message, json) : undefined;
  if ("list" in kind) return ((json ?? []) as unknown[]).map((item) => read(kind.list, item));
  return mapOf(Object.entries(json ?? {}).map(([key, value]) => [key, read(kind.map, value)]));
}

/** Writes a request. It has only what is set, since an older Lineup refuses a field that it does not know. */
export function encode(message: string, request: object): Fields {
  const json: Fields = {};
  for (const [field, value] of Object.entries(request as Fields)) {
    const known = Object.entries(shapes[message] ?? {}).find(([name]) => name === field);
    if (!known) throw invalidField(field, `is not a field of ${message}`);
    const [name, kind] = known[1];
    const unset = value === undefined || value === null || (typeof kind === "object" && "zero" in kind && value === kind.zero);
    if (!unset) json[name] = write(kind, value, field);
  }
  return json;
}

function write(kind: Kind, value: unknown, field: string): unknown {
  // JSON would make it null, which Lineup takes as unset.
  if (typeof value === "number" && !Number.isFinite(value)) throw invalidField(field, `${value} is not a finite number`);
  if (kind === "duration") return `${(value as number).toFixed(9)}s`;
  if (typeof kind === "string" || "zero" in kind) return value;
  if ("message" in kind) return encode(kind.message, value as object);
  if ("map" in kind) return mapOf(Object.entries(value as Fields).map(([key, item]) => [key, write(kind.map, item, field)]));
  if (!Array.isArray(value)) throw invalidField(field, "must be an array");
  return value.map((item) => write(kind.list, item, field));
}
