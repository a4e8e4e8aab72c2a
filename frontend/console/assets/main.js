// Shows the page that the address names, and keeps it up to date.
/** @import {Content, Page} from './types.js' */
import {Failure, getAccess, key, listTroubles} from './api.js';
import {steerChart} from './charts.js';
import {access, chosenControl} from './controls.js';
import {closeDialog, confirmAndSend} from './dialog.js';
import {nodes, update} from './dom.js';
import {capitalised, clock} from './format.js';
import {signIn} from './pages/signin.js';
import {againButton, deadEnd, notice} from './parts.js';
import {pageAt} from './routes.js';

/** @type {(id: string) => HTMLElement} */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [main, trouble, live, signOut] = ['main', 'trouble', 'live', 'sign-out'].map(byID);
const query = /** @type {HTMLInputElement} */ (byID('query'));

/** Seconds between tries, while Lineup cannot be read. */
const retry = 2;

let visit = new AbortController();
let shownPlace = '';
let paused = false;
let failing = false;
/** @type {(asked: boolean) => void} Ends the wait for the next read. */
let wake = () => {};

/**
 * Waits for the next read. A tab that is hidden or paused makes none unless it is asked to.
 * @param {number} seconds
 * @returns {Promise<boolean>} Whether the reader asked.
 */
function nextRead(seconds) {
  return new Promise((resolve) => {
    const end = (/** @type {boolean} */ asked) => {
      if (asked || !(paused || document.hidden)) resolve(asked);
    };
    wake = end;
    setTimeout(() => end(false), seconds * 1000);
  });
}

function showPulse() {
  [live.textContent, live.className] = paused ? ['Paused', 'plain'] : failing ? ['Stale', 'warn'] : ['Live', 'good'];
}

/**
 * @param {boolean} failed Whether the last read did.
 * @param {Content} [warning]
 */
function showStatus(failed, warning) {
  failing = failed;
  update(trouble, nodes([warning]));
  showPulse();
}

/** @param {...Content} content */
function draw(...content) {
  main.removeAttribute('aria-busy');
  const focused = main.contains(document.activeElement);
  update(main, nodes(content));
  // What had the focus may be gone, as a control is once it has been used.
  if (focused && document.activeElement === document.body) main.focus({preventScroll: true});
}

/** @param {Failure} failure */
function askForKey(failure) {
  const refused = key.get() ? failure : null;
  key.forget();
  closeDialog();
  signOut.hidden = true;
  document.title = 'Sign in · Lineup';
  document.body.classList.add('signed-out');
  main.replaceChildren();
  showStatus(false);
  draw(signIn(refused, (given) => {
    key.set(given);
    open(true);
  }));
  byID('key').focus();
}

/**
 * A call that fails does not say that the store is why.
 * @param {Failure} failure
 * @param {AbortSignal} signal
 */
async function causeOf(failure, signal) {
  const found = failure.status === 0 || failure.status >= 500 ? await listTroubles('', signal).catch(() => null) : null;
  return found?.troubles.find((one) => one.kind === 'STORE')?.message ?? `${capitalised(failure.message)}.`;
}

/**
 * Reads a page over and over. After a failure it keeps what it has, and says how old that is.
 * @param {Page} page
 * @param {AbortSignal} signal
 */
async function follow(page, signal) {
  for (let readAt = 0, asked = false; !signal.aborted;) {
    let wait = page.every;
    try {
      if (!readAt) access.mayOperate = (await getAccess(signal)).may_operate;
      const content = await page.read(signal, asked);
      signal.throwIfAborted();
      draw(...content);
      showStatus(false);
      readAt = Date.now() / 1000;
    } catch (error) {
      if (signal.aborted) return;
      // Anything else is the console's own fault, which belongs in the browser's log too.
      if (!(error instanceof Failure)) reportError(error);
      const failure = error instanceof Failure ? error : new Failure(0, String(error));
      if (failure.status === 401 || (failure.status === 403 && key.get())) return askForKey(failure);
      const cause = await causeOf(failure, signal);
      if (signal.aborted) return;
      if (failure.status === 400 || failure.status === 404) {
        draw(deadEnd('Nothing to show', cause));
        showStatus(false);
      } else {
        if (!readAt) draw(deadEnd('This page cannot be read', `${cause} The console keeps trying.`, againButton('Try now')));
        showStatus(true, readAt > 0 && notice('warn', `${cause} This is how things stood at ${clock(readAt)}.`));
        wait = retry;
      }
    }
    asked = await nextRead(wait);
  }
}

/** @param {boolean} afresh Whether to clear the page even if it is the same one. */
function open(afresh) {
  visit.abort();
  visit = new AbortController();
  const {path, section, page} = pageAt(location.hash);
  const place = `${path} ${page.place ?? ''}`;
  closeDialog();
  // A change of options, such as the span or the order, keeps the reader's place.
  if (afresh || place !== shownPlace) {
    main.replaceChildren();
    main.setAttribute('aria-busy', 'true');
    scrollTo(0, 0);
    // The focus stays at the top on the first page, and in the search box for whoever is typing there.
    if (shownPlace && !(document.activeElement === query && query.value)) main.focus({preventScroll: true});
  }
  shownPlace = place;
  document.title = `${page.title} · Lineup`;
  document.body.classList.remove('signed-out');
  signOut.hidden = !key.get();
  for (const tab of document.querySelectorAll('.bar nav a')) tab.ariaCurrent = tab.getAttribute('href') === section ? 'page' : null;
  follow(page, visit.signal);
}

byID('search').addEventListener('submit', (event) => {
  event.preventDefault();
  const hash = `#/search?${new URLSearchParams({id: query.value})}`;
  query.value = '';
  if (hash === location.hash) wake(true);
  else location.hash = hash;
});
live.addEventListener('click', () => {
  paused = !paused;
  showPulse();
  wake(false);
});
signOut.addEventListener('click', () => {
  key.forget();
  open(true);
});
main.addEventListener('click', ({target}) => {
  if (!(target instanceof Element)) return;
  if (target.matches('[data-again]')) wake(true);
  const control = chosenControl(target);
  if (control) confirmAndSend(control, () => wake(true));
});
document.addEventListener('keydown', (event) => {
  steerChart(event);
  if (event.key === '/' && !event.ctrlKey && !event.metaKey && !(event.target instanceof HTMLInputElement) && !document.querySelector('dialog[open]')) {
    event.preventDefault();
    query.focus();
  }
});
document.addEventListener('visibilitychange', () => wake(false));
addEventListener('hashchange', () => open(false));
open(true);
