// Asks before a control is used. The dialog is outside the page's content, so no update of that touches it.
/** @import {Content} from './types.js' */
import {Failure} from './api.js';
import {html, nodes} from './dom.js';
import {capitalised} from './format.js';
import {notice, quiet} from './parts.js';

/** @typedef {{name: string, label: string, options: [value: string, text: string][]}} Field The first option is the default. */
/** @typedef {Record<string, string>} Values */

/**
 * A plan is made from what was read for the operator to see, so what they confirm is what is sent.
 * @typedef {object} Plan
 * @property {Content[]} effect
 * @property {(reason: string) => Promise<Content>} [send] It returns the outcome in words. With none, there is nothing to do.
 *
 * @typedef {object} Control
 * @property {Content} title
 * @property {string} verb
 * @property {string} readers Who will read the reason.
 * @property {Field[]} [fields]
 * @property {(values: Values, signal: AbortSignal) => Promise<Plan>} plan
 */

export const closeDialog = () => document.querySelector('dialog')?.close();

/** @type {(part: Element, ...content: Content[]) => void} */
const fill = (part, ...content) => part.replaceChildren(...nodes(content));

/** @param {unknown} error */
function inWords(error) {
  if (!(error instanceof Failure)) reportError(error);
  return `${capitalised(error instanceof Error ? error.message : String(error))}.`;
}

/** @type {(field: Field) => Element} */
const choice = ({name, label, options}) => html('label', {}, label, html('select', {name}, options.map(([value, text]) => html('option', {value}, text))));

/**
 * @param {Control} control
 * @param {() => void} changed Called once something may have.
 */
export function confirmAndSend({title, verb, readers, fields = [], plan}, changed) {
  if (document.querySelector('dialog[open]')) return;
  // One that has just closed is removed only a moment later.
  document.querySelector('dialog')?.remove();
  const effect = html('div', {class: 'effect', role: 'status'});
  const alert = html('div', {role: 'alert'});
  const reason = /** @type {HTMLInputElement} */ (
    html('input', {name: 'reason', required: '', pattern: '.*\\S.*', title: 'Say why, in words.', maxlength: 256, autocomplete: 'off', autofocus: ''}));
  const back = /** @type {HTMLButtonElement} */ (html('button', {type: 'button', class: 'button'}, 'Back'));
  // A button that is truly disabled would drop the focus.
  const confirm = html('button', {class: 'button primary'}, verb);
  const heading = html('h2', {id: 'dialog-title'}, title);
  const form = /** @type {HTMLFormElement} */ (html('form', {}, heading,
    html('div', {class: 'fields'}, fields.map(choice)), effect, html('label', {}, html('span', {}, 'Reason ', quiet(readers)), reason), alert,
    html('div', {class: 'pager'}, back, confirm)));
  const dialog = /** @type {HTMLDialogElement} */ (html('dialog', {'aria-labelledby': heading.id}, form));

  let looking = new AbortController();
  /** @type {Plan['send']} It is unset until the effect is shown, and while it is being sent. */
  let send;
  let sending = false;
  /** @param {Plan['send']} next */
  function arm(next) {
    send = next;
    confirm.ariaDisabled = next ? null : 'true';
  }

  async function look() {
    looking.abort();
    const {signal} = looking = new AbortController();
    arm(undefined);
    fill(effect, quiet('Looking up what this will affect…'));
    try {
      const planned = await plan(/** @type {Values} */ (Object.fromEntries(new FormData(form))), signal);
      signal.throwIfAborted();
      fill(effect, ...planned.effect);
      arm(planned.send);
    } catch (error) {
      if (signal.aborted) return;
      const again = html('button', {type: 'button', class: 'button'}, 'Look again');
      again.addEventListener('click', () => {
        reason.focus();
        look();
      });
      fill(effect, html('p', {}, 'What this would affect cannot be read. ', inWords(error)), html('div', {}, again));
    }
  }

  async function submit() {
    const sent = send;
    if (!sent) return;
    arm(undefined);
    sending = true;
    fill(alert);
    try {
      const outcome = await sent(reason.value.trim());
      back.textContent = 'Close';
      fill(form, heading, html('div', {role: 'status'}, notice('good', outcome)), html('div', {class: 'pager'}, back));
      back.focus();
    } catch (error) {
      const refused = error instanceof Failure && error.status >= 400 && error.status < 500;
      fill(alert, notice('bad', inWords(error), !refused && ' Some or all of it may have been done. It is safe to send again.'));
      arm(sent);
    }
    sending = false;
    changed();
  }

  form.addEventListener('change', ({target}) => target === reason || sending || look());
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    submit();
  });
  // The second click of a double one would land on Close, and hide the outcome.
  back.addEventListener('click', (event) => sending || event.detail > 1 || dialog.close());
  dialog.addEventListener('cancel', (event) => sending && event.preventDefault());
  dialog.addEventListener('close', () => {
    looking.abort();
    dialog.remove();
    // The control that opened it may be gone.
    if (document.activeElement === document.body) document.querySelector('main')?.focus({preventScroll: true});
  });
  document.body.append(dialog);
  dialog.showModal();
  look();
}
