playlists:
  - {id: fives, teams: {count: 2, size: 5}, rating: {placement_games: 1}}
  - {id: duel, teams: {count: 2, size: 1}, rating: {placement_games: 1}}
