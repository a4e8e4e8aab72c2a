type Listener<Event> = (event: Event) => unknown;

/** Calls the game back. What a listener throws is logged, and stops nothing. */
export class Emitter<Events> {
  readonly #listeners: { [Name in keyof Events]?: Listener<Events[Name]>[] } = {};

  /** Adds a listener, and returns a function that removes it. */
  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): () => void {
    const own: typeof listener = (event) => listener(event);
    this.#listeners[name] = [...(this.#listeners[name] ?? []), own];
    return () => {
      this.#listeners[name] = this.#listeners[name]?.filter((other) => other !== own);
    };
  }

  protected count(name: keyof Events): number {
    return this.#listeners[name]?.length ?? 0;
  }

  protected emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    if (name === "error" && !this.count(name)) console.error(event);
    for (const listener of this.#listeners[name] ?? []) void tell(listener, event);
  }
}

export async function tell<Event>(listener: Listener<Event>, event: Event): Promise<void> {
  try {
    await listener(event);
  } catch (error) {
    console.error("A listener of Lineup's client threw:", error);
  }
}
