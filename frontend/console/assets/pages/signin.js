// Asks for a key.
/** @import {Failure} from '../api.js' */
import {html} from '../dom.js';
import {notice} from '../parts.js';

/**
 * @param {?Failure} refused What became of the last key, if there was one.
 * @param {(key: string) => void} use
 */
export function signIn(refused, use) {
  const input = /** @type {HTMLInputElement} */ (
    html('input', {id: 'key', type: 'password', required: '', pattern: '[ -~]+', title: 'A key is printable ASCII.', autocomplete: 'current-password'}));
  const form = html('form', {class: 'card sign-in'},
    html('h1', {}, 'Sign in'),
    html('p', {class: 'quiet'}, 'A viewer key is enough to look, and an operator key adds the controls. This tab keeps the key until you close it.'),
    html('div', {role: 'alert'}, refused && notice('bad', refused.status === 403 ? 'That is not a viewer, operator or backend key.' : 'Lineup does not accept that key.')),
    html('label', {for: 'key'}, 'Viewer, operator or backend key'),
    input,
    html('button', {class: 'button primary'}, 'Sign in'));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    use(input.value.trim());
  });
  return form;
}
