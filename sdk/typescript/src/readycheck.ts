import type { Api } from "./api.gen.js";
import { ignoring } from "./errors.js";
import type { PlayerReadyCheck } from "./messages.gen.js";

/** The question whether this player is ready. An answer that comes too late does nothing. */
export interface ReadyCheckPrompt {
  readonly id: string;
  readonly matchId: string;
  /** It counts down from what Lineup's clock said, so the player's may be wrong. */
  readonly secondsLeft: number;
  accept(): Promise<void>;
  decline(): Promise<void>;
}

export class Prompt implements ReadyCheckPrompt {
  readonly id: string;
  readonly matchId: string;
  readonly #api: Api;
  readonly #playerId: string;
  #dueAt = 0;

  constructor(api: Api, playerId: string, check: PlayerReadyCheck) {
    this.id = check.id;
    this.matchId = check.matchId;
    this.#api = api;
    this.#playerId = playerId;
  }

  /** An outage moves the deadline of a check that is open. */
  setDeadline(deadline: Date | undefined, now: Date | undefined): void {
    if (deadline && now) this.#dueAt = performance.now() + deadline.getTime() - now.getTime();
  }

  get secondsLeft(): number {
    return Math.max(0, this.#dueAt - performance.now()) / 1000;
  }

  readonly accept = () => this.#answer("acceptMatch");
  readonly decline = () => this.#answer("declineMatch");

  async #answer(call: "acceptMatch" | "declineMatch"): Promise<void> {
    await this.#api[call]({ id: this.matchId, playerId: this.#playerId }).catch(ignoring("WRONG_MATCH_STATE", "UNKNOWN_MATCH", "INVALID_FIELD"));
  }
}
