import { Code, LineupError } from "./errors.js";

/** A key or a token, or a function that gets one. That is asked again whenever Lineup refuses the last. */
export type Credential = string | (() => string | Promise<string>);

/** Shares one answer of the game's provider among all calls. */
export class Credentials {
  readonly #source: Credential;
  #held: Promise<string> | undefined;
  #answered = false;

  constructor(source: Credential) {
    this.#source = source;
  }

  get renewable(): boolean {
    return typeof this.#source !== "string";
  }

  /** Returns the same promise until that is dropped. */
  get(): Promise<string> {
    if (!this.#held) {
      const held = (this.#held = this.#ask());
      this.#answered = false;
      held.then(
        () => (this.#answered ||= this.#held === held),
        () => this.drop(held),
      );
    }
    return this.#held;
  }

  /** Has the provider asked again, unless another call has seen to that. */
  drop(refused: Promise<string>): void {
    if (this.#held === refused) this.#held = undefined;
  }

  /** Gives up on a provider that has not answered in a whole try's time. */
  dropUnanswered(awaited: Promise<string>): void {
    if (!this.#answered) this.drop(awaited);
  }

  async #ask(): Promise<string> {
    let credential: unknown;
    try {
      credential = typeof this.#source === "string" ? this.#source : await this.#source();
    } catch (cause) {
      throw new Error("the credential's provider failed", { cause });
    }
    // Otherwise fetch would quote it in an error. The line break at the end of a key's file is no part of the key.
    if (typeof credential === "string" && /^[ -~]*$/.test(credential.trim())) return credential.trim();
    throw new LineupError(Code.UNAUTHENTICATED, "INVALID_CREDENTIAL", "a credential must be one line of printable ASCII");
  }
}
