// An operator's controls, and their buttons. Each control is made from the id of what it acts on.
/** @import {Control} from './dialog.js' */
import {ban, changeBan, cooldown, liftBan, liftCooldown} from './controls/players.js';
import {cancelQueue, cancelTicket, drain, pause, reopen, resume} from './controls/queues.js';
import {season, voidResult} from './controls/ratings.js';
import {html} from './dom.js';

/** What the API said of the present key. */
export const access = {mayOperate: false};

/** @satisfies {Record<string, (id: string, detail: string) => Control>} */
const controls = {pause, resume, drain, reopen, cancelQueue, cancelTicket, cooldown, liftCooldown, ban, changeBan, liftBan, void: voidResult, season};

/**
 * A button holds all that it means in its attributes, since an update may reuse it for another.
 * @param {keyof controls} kind
 * @param {string} id
 * @param {string} text
 * @param {{label?: string, detail?: string}} [more] The label is for a reader who does not see the button's row.
 *   The detail is what the control needs besides the id.
 */
export const control = (kind, id, text, {label, detail} = {}) => access.mayOperate &&
  html('button', {type: 'button', class: 'button', 'aria-haspopup': 'dialog', 'aria-label': label, 'data-control': kind, 'data-id': id, 'data-detail': detail}, text);

/**
 * @param {Element} button
 * @returns {Control | undefined}
 */
export function chosenControl(button) {
  const kind = /** @type {?keyof controls} */ (button.getAttribute('data-control'));
  return kind ? controls[kind](button.getAttribute('data-id') ?? '', button.getAttribute('data-detail') ?? '') : undefined;
}
