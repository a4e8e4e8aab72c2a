// Says which page an address names.
/** @import {Page} from './types.js' */
import {actsPage} from './pages/acts.js';
import {historyPage} from './pages/history.js';
import {leaderboardPage} from './pages/leaderboard.js';
import {matchPage} from './pages/match.js';
import {playerPage} from './pages/player.js';
import {queuePage} from './pages/queue.js';
import {queuesPage} from './pages/queues.js';
import {searchPage} from './pages/search.js';
import {ticketPage} from './pages/ticket.js';
import {deadEnd} from './parts.js';

/** @type {[pattern: RegExp, section: string, page: (id: string, options: URLSearchParams) => Page][]} */
const routes = [
  [/^#?\/?$/, '#/', queuesPage],
  [/^#\/queues\/(.+)$/, '#/', queuePage],
  [/^#\/leaderboards(?:\/(.+))?$/, '#/leaderboards', leaderboardPage],
  [/^#\/history(?:\/(.+))?$/, '#/history', historyPage],
  [/^#\/acts$/, '#/acts', (_, options) => actsPage(options)],
  [/^#\/tickets\/(.+)$/, '', ticketPage],
  [/^#\/matches\/(.+)$/, '', matchPage],
  [/^#\/players\/(.+)$/, '', playerPage],
  [/^#\/search$/, '', (_, options) => searchPage(options.get('id') ?? '')],
];

/** @type {Page} */
const nowhere = {title: 'No such page', every: 3600, read: async () => [deadEnd('No such page', 'The console has nothing at this address.')]};

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // Somebody typed an id with a bare % in it.
  }
}

/**
 * @param {string} hash
 * @returns {{path: string, section: string, page: Page}} The section is the address of the tab that the page is under.
 */
export function pageAt(hash) {
  const [path, options] = (hash || '#/').split('?');
  for (const [pattern, section, page] of routes) {
    const found = pattern.exec(path);
    if (found) return {path, section, page: page(decoded(found[1] ?? ''), new URLSearchParams(options))};
  }
  return {path, section: '', page: nowhere};
}
