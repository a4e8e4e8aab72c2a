# The playlists whose ratings docs/simulator.md measures. They differ only in what they learn from.
playlists:
  - {id: results, teams: {count: 2, size: 5}}
  - {id: scores, teams: {count: 2, size: 5}, rating: {scores: true}}
