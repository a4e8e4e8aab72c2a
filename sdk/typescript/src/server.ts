import { Api } from "./api.gen.js";
import type { Credential } from "./credential.js";
import { Emitter } from "./emitter.js";
import { closed, Code, hasReason, invalidField, LineupError } from "./errors.js";
import { Link, type Options } from "./link.js";
import { changesOf, RunningMatch } from "./match.js";
import type { Match } from "./messages.gen.js";
import { Bell, Scope } from "./scope.js";

export interface ServerEvents {
  /** The stream of a static server's address has broken (false), or is back (true). */
  link: boolean;
}

/** The matches of one address. */
interface Inbox {
  /** It ends if the address's stream is refused. */
  scope: Scope;
  waiting: Map<string, Match>;
}

/** A game server's link to Lineup. */
export class ServerClient extends Emitter<ServerEvents> {
  /** The other calls, with the server's own credential. */
  readonly api: Api;
  readonly #scope = new Scope();
  readonly #apiWith: (credential: Credential) => Api;
  readonly #inboxes = new Map<string, Inbox>();
  readonly #started = new Bell();
  /** The running matches that have been in an inbox. A stream that starts afresh tells of them again. */
  readonly #seen = new Set<string>();

  /** Only nextMatch needs a credential: the static server's key. */
  constructor(url: string, credential: Credential = "", options: Options = {}) {
    super();
    this.#apiWith = (credential) => new Api(new Link(this.#scope, url, credential, options));
    this.api = this.#apiWith(credential);
  }

  /** Ends every stream and call, those of its matches too. Wait for their results to be filed first. */
  close(): void {
    this.#scope.end(closed());
  }

  /** Takes the match whose credential an allocator handed over, once it runs. If it is over, the reason is WRONG_MATCH_STATE. */
  async takeMatch(credential: string, { signal }: { signal?: AbortSignal | undefined } = {}): Promise<RunningMatch> {
    const id = /^\s*match\.([^.]+)\./.exec(credential)?.[1];
    if (!id) throw invalidField("credential", "is not a match's, which begins with match.ID.");
    return take(this.#apiWith(credential), id, signal);
  }

  /**
   * Waits for the next match of a static server, by its address as the config lists it. From the first call until
   * the client is closed, every match that is offered to the address is confirmed.
   */
  async nextMatch(address: string, { signal }: { signal?: AbortSignal | undefined } = {}): Promise<RunningMatch> {
    const { scope, waiting } = this.#inboxes.get(address) ?? this.#open(address);
    const wait = scope.child(signal);
    try {
      for (;;) {
        await this.#started.until(wait, () => waiting.size);
        const [match] = waiting.values();
        if (!match) continue;
        waiting.delete(match.id);
        try {
          return await take(match.credential ? this.#apiWith(match.credential) : this.api, match.id, signal, Infinity);
        } catch (error) {
          if (hasReason(error, "WRONG_MATCH_STATE", "UNKNOWN_MATCH", "INVALID_CREDENTIAL")) continue;
          waiting.set(match.id, match);
          this.#started.ring();
          throw error;
        }
      }
    } finally {
      wait.end();
    }
  }

  #open(address: string): Inbox {
    const inbox: Inbox = { scope: this.#scope.child(), waiting: new Map() };
    this.#inboxes.set(address, inbox);
    this.#fill(address, inbox).catch((error: unknown) => {
      this.#inboxes.delete(address);
      inbox.scope.end(error);
    });
    return inbox;
  }

  async #fill(address: string, { waiting }: Inbox): Promise<void> {
    for (;;) {
      try {
        for await (const { step, matchId, match } of this.api.watchServer({ address }, { onLink: (up) => this.emit("link", up) })) {
          const key = `${matchId} ${address}`;
          if (step === "OFFERED" && match?.state === "ALLOCATING") {
            // If this fails, the match goes to another server.
            this.api.confirmMatch({ id: matchId, address }).catch(() => undefined);
          } else if (step === "STARTED" && match?.state === "RUNNING" && !this.#seen.has(key)) {
            this.#seen.add(key);
            waiting.set(matchId, match);
            this.#started.ring();
          } else if (step === "RELEASED") {
            this.#seen.delete(key);
            waiting.delete(matchId);
          }
        }
      } catch (error) {
        // Lineup has dropped the events since the last, or has begun to count afresh.
        if (!hasReason(error, "EVENTS_EXPIRED") && !(error instanceof LineupError && error.metadata.field === "after")) throw error;
      }
    }
  }
}

async function take(api: Api, id: string, signal?: AbortSignal, patienceMs?: number): Promise<RunningMatch> {
  let match = await api.getMatch({ id }, { signal, patienceMs });
  if (match.state !== "RUNNING") {
    for await (match of changesOf(api, match, signal)) if (match.state === "RUNNING") break;
  }
  if (match.state !== "RUNNING") throw new LineupError(Code.FAILED_PRECONDITION, "WRONG_MATCH_STATE", `match ${id} is over`, { match_id: id });
  return new RunningMatch(api, match);
}
