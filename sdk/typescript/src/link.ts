import { createParser, type EventSourceMessage } from "eventsource-parser";
import { decode } from "./codec.js";
import { type Credential, Credentials } from "./credential.js";
import { Code, hasReason, invalidField, LineupError, unreachable } from "./errors.js";
import type { ErrorBody } from "./messages.gen.js";
import { prepare, type Prepared, type Route } from "./request.js";
import type { Scope } from "./scope.js";

export interface Options {
  /** How long one try of a call may take. The default is 20 s. */
  callTimeoutMs?: number | undefined;
  /** How long a call is tried in all. The default is 60 s. A result is sent until it is answered. */
  patienceMs?: number | undefined;
  /** The pause before a second try, which doubles up to 10 s. The default is 250 ms. */
  firstPauseMs?: number | undefined;
  /** The silence after which a stream is taken to be dead. The default is 40 s, since keep-alives come every 15 s. */
  idleTimeoutMs?: number | undefined;
}

export interface CallOptions {
  /** Stops trying. The call may have been carried out. */
  signal?: AbortSignal | undefined;
  /** Replaces the client's. */
  patienceMs?: number | undefined;
}

export interface StreamOptions {
  signal?: AbortSignal | undefined;
  /** Hears that the stream has broken, and why, and that it is back. */
  onLink?: ((up: boolean, cause?: unknown) => void) | undefined;
}

const longestPauseMs = 10_000;

/** One call's or stream's run of failures. */
interface Tries {
  failures: number;
  credential?: Promise<string>;
  /** The last failure was a refused credential, so this try has a fresh one. */
  renewed?: boolean;
}

/** Makes calls and reads streams with one credential, through outages. */
export class Link {
  readonly patienceMs: number;
  readonly #callTimeoutMs: number;
  readonly #firstPauseMs: number;
  readonly #idleTimeoutMs: number;
  readonly #url: string;
  readonly #credentials: Credentials;
  readonly #scope: Scope;

  constructor(scope: Scope, url: string, credential: Credential, options: Options) {
    if (!/^https?:\/\/[^/?#@]+(\/[^?#]*)?$/i.test(url)) throw invalidField("url", "must be like https://lineup.example.com");
    const time = (name: keyof Options, standard: number) => {
      const ms = options[name] ?? standard;
      if (!(ms > 0)) throw invalidField(name, "must be above zero");
      return ms;
    };
    this.patienceMs = time("patienceMs", 60_000);
    this.#callTimeoutMs = time("callTimeoutMs", 20_000);
    this.#firstPauseMs = time("firstPauseMs", 250);
    this.#idleTimeoutMs = time("idleTimeoutMs", 40_000);
    this.#url = new URL(url).href.replace(/(\/v1)?\/*$/, "");
    this.#credentials = new Credentials(credential);
    this.#scope = scope;
  }

  async call<Reply>(route: Route, request: object, options: CallOptions = {}): Promise<Reply> {
    const prepared = prepare(route, request);
    const patienceMs = options.patienceMs ?? (route.request === "RateResultRequest" ? Infinity : this.patienceMs);
    const giveUpAt = performance.now() + patienceMs;
    let last: unknown;
    const whole = this.#scope.child(options.signal).endAfter(patienceMs, () => unreachable(last));
    try {
      for (let tries: Tries = { failures: 0 }; ; ) {
        const attempt = whole.child().endAfter(this.#callTimeoutMs, noAnswer);
        try {
          const response = await this.#send(attempt, prepared, tries);
          return decode(route.reply, await response.json()) as Reply;
        } catch (error) {
          whole.signal.throwIfAborted();
          last = error;
        } finally {
          attempt.end();
        }
        if (performance.now() + retryAfterMs(last) > giveUpAt && retryAfterMs(last) > 0) throw last;
        tries = await this.#recover(whole, last, tries);
      }
    } finally {
      whole.end();
    }
  }

  async *stream<Event>(route: Route, request: object, options: StreamOptions = {}): AsyncGenerator<Event, void> {
    const prepared = prepare(route, request);
    const whole = this.#scope.child(options.signal);
    try {
      for (let tries: Tries = { failures: 0 }, up = true, lastId = ""; ; ) {
        const attempt = whole.child().endAfter(Math.min(this.#callTimeoutMs, this.#idleTimeoutMs), noAnswer);
        let fault: unknown = new Error("the stream was cut");
        try {
          const response = await this.#send(attempt, prepared, tries, lastId ? { "Last-Event-ID": lastId } : {});
          if (response.status === 204) return;
          if (!response.body || !response.headers.get("Content-Type")?.startsWith("text/event-stream")) throw new Error("the reply is not a stream");
          if (!up) options.onLink?.((up = true));
          const openedAt = performance.now();
          for await (const message of readEvents(attempt, response.body, this.#idleTimeoutMs)) {
            if (message?.event === "error") throw refusalIn(message.data) ?? new Error("the stream failed");
            // A stream that fails as soon as it opens must not be opened ever faster.
            if (message ?? performance.now() - openedAt > 1000) tries = { ...tries, failures: 0, renewed: false };
            if (!message || (message.event ?? "message") !== "message") continue;
            const event = decode(route.reply, JSON.parse(message.data)) as Event;
            lastId = message.id ?? lastId;
            yield event;
            whole.signal.throwIfAborted();
          }
        } catch (error) {
          fault = error;
        } finally {
          attempt.end();
        }
        whole.signal.throwIfAborted();
        if (up && isPassing(fault)) options.onLink?.((up = false), fault);
        tries = await this.#recover(whole, fault, tries);
      }
    } finally {
      whole.end();
    }
  }

  async #send(attempt: Scope, { path, ...request }: Prepared, tries: Tries, headers: Record<string, string> = {}): Promise<Response> {
    attempt.signal.throwIfAborted();
    const asked = (tries.credential = this.#credentials.get());
    const credential = await attempt.race(asked).catch((error: unknown) => {
      this.#credentials.dropUnanswered(asked);
      throw error;
    });
    if (credential) headers.Authorization = `Bearer ${credential}`;
    if (request.body) headers["Content-Type"] = "application/json";
    // A browser makes a request wait for another of the same URL, unless it may not be cached.
    const response = await fetch(this.#url + path, { ...request, headers, signal: attempt.signal, redirect: "manual", cache: "no-store" });
    if (response.ok) return response;
    throw refusalIn(await response.text()) ?? strangersRefusal(response);
  }

  /** Gets ready for the next try, or throws a failure that no retry would mend. */
  async #recover(whole: Scope, fault: unknown, { failures, credential, renewed }: Tries): Promise<Tries> {
    if (credential && this.#credentials.renewable && hasReason(fault, "TOKEN_EXPIRED", "INVALID_CREDENTIAL")) {
      if (renewed) throw fault;
      this.#credentials.drop(credential);
      return { failures, renewed: true };
    }
    if (!isPassing(fault)) throw fault;
    const pauseMs = Math.min(this.#firstPauseMs * 2 ** failures, longestPauseMs);
    await whole.sleep(retryAfterMs(fault) + pauseMs * (0.5 + Math.random() / 2));
    return { failures: failures + 1 };
  }
}

const noAnswer = () => new Error("no answer came in time");

function isPassing(fault: unknown): boolean {
  return (
    !(fault instanceof LineupError) ||
    hasReason(fault, "UNAVAILABLE", "INTERNAL", "RATE_LIMITED", "OVERLOADED", "TOO_MANY_STREAMS", "PARTY_CHANGED", "SIGNING_KEYS_UNAVAILABLE")
  );
}

function retryAfterMs(fault: unknown): number {
  return (fault instanceof LineupError && 1000 * Number(fault.metadata.retry_after)) || 0;
}

function refusalIn(body: string): LineupError | undefined {
  try {
    const { code, reason, message, metadata } = decode("ErrorBody", JSON.parse(body)) as ErrorBody;
    // A proxy may answer in JSON too, with a code and a reason of another kind.
    return code >= Code.CANCELLED && code <= Code.UNAUTHENTICATED && /^[A-Z0-9_]+$/.test(reason) ? new LineupError(code, reason, message, metadata) : undefined;
  } catch {
    return undefined;
  }
}

function strangersRefusal({ status, headers }: Response): LineupError {
  // A browser gives a redirect the status 0.
  const message = `something that is not Lineup answered with ${status < 400 ? "a redirect" : `the status ${status}`}`;
  if (![408, 429, 500, 502, 503, 504].includes(status)) return new LineupError(Code.UNKNOWN, "UNEXPECTED_REPLY", message);
  return new LineupError(Code.UNAVAILABLE, "UNAVAILABLE", message, { retry_after: headers.get("Retry-After") ?? "0" });
}

/** Yields each server-sent event, and undefined for each comment. */
async function* readEvents(attempt: Scope, body: ReadableStream<Uint8Array>, idleTimeoutMs: number): AsyncGenerator<EventSourceMessage | undefined, void> {
  const messages: (EventSourceMessage | undefined)[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message), onComment: () => messages.push(undefined) });
  const reader = body.getReader();
  for (const text = new TextDecoder(); ; ) {
    attempt.endAfter(idleTimeoutMs, noAnswer);
    const { done, value } = await attempt.race(reader.read());
    if (done) return;
    // The time that the reader takes over an event is no silence of Lineup's.
    attempt.endAfter(Infinity);
    parser.feed(text.decode(value, { stream: true }));
    yield* messages.splice(0);
  }
}
