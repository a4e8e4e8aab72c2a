export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** Players choose their names, so nothing is ever put on the page as HTML. */
export function write(id: string, text: string | number = ""): void {
  element(id).textContent = String(text);
}

export function show(screen: string): void {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== screen;
}

export function complain(error: unknown): void {
  write("notice", error instanceof Error ? error.message : String(error));
}

/** Runs an action for a button, or for a form with the text in its field, and shows any failure. */
export function on(id: string, action: (text: string) => unknown): void {
  const control = element(id);
  const act = async () => await action(control.querySelector("input")?.value.trim() ?? "");
  control[control instanceof HTMLFormElement ? "onsubmit" : "onclick"] = (event: Event) => {
    event.preventDefault();
    write("notice");
    act().catch(complain);
  };
}
