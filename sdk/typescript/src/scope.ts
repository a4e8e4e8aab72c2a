/** Something under way, which ends with its parent, with a signal of the game's, or at a time. Once ended it holds nothing. */
export class Scope {
  readonly #controller = new AbortController();
  // Not listeners, since Node warns of a signal that has more than ten.
  readonly #children = new Set<Scope>();
  readonly signal = this.#controller.signal;
  #timer?: ReturnType<typeof setTimeout>;

  child(signal?: AbortSignal): Scope {
    const child = new Scope();
    const cancel = () => child.end(signal?.reason);
    this.#children.add(child);
    signal?.addEventListener("abort", cancel);
    child.signal.addEventListener("abort", () => {
      this.#children.delete(child);
      signal?.removeEventListener("abort", cancel);
    });
    if (this.signal.aborted) child.end(this.signal.reason);
    if (signal?.aborted) cancel();
    return child;
  }

  end(reason?: unknown): void {
    clearTimeout(this.#timer);
    this.#controller.abort(reason);
    for (const child of this.#children) child.end(this.signal.reason);
  }

  /** Replaces any earlier time. One that is beyond a timer's range, such as Infinity, never comes. */
  endAfter(ms: number, reason?: () => unknown): this {
    clearTimeout(this.#timer);
    if (ms < 2 ** 31 && !this.signal.aborted) this.#timer = setTimeout(() => this.end(reason?.()), ms);
    return this;
  }

  ended(): Promise<void> {
    return new Promise((resolve) => {
      if (this.signal.aborted) resolve();
      else this.signal.addEventListener("abort", () => resolve());
    });
  }

  /** Waits for a promise, or throws why this ended first. */
  async race<T>(promise: Promise<T>): Promise<T> {
    const wait = this.child();
    try {
      await Promise.race([promise, wait.ended()]);
      this.signal.throwIfAborted();
      return await promise;
    } finally {
      wait.end();
    }
  }

  async sleep(ms: number): Promise<void> {
    await this.child().endAfter(ms).ended();
    this.signal.throwIfAborted();
  }
}

/** Wakes whoever waits for something to change. */
export class Bell {
  readonly #waits = new Set<Scope>();

  ring(): void {
    for (const wait of this.#waits) wait.end();
  }

  /** Waits until a condition holds, which it tests at each ring. */
  async until(scope: Scope, holds: () => unknown): Promise<void> {
    for (;;) {
      scope.signal.throwIfAborted();
      if (holds()) return;
      const wait = scope.child();
      this.#waits.add(wait);
      await wait.ended();
      this.#waits.delete(wait);
    }
  }
}
