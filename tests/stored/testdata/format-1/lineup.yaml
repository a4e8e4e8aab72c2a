playlists:
  - {id: duel, teams: {count: 2, size: 1}, skill: {start: 1000}, no_rematch: 1h, maps: [harbour], rating: {placement_games: 1}}
  - {id: squad, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, accept: {timeout: 0s}, backfill: auto}
  - {id: hosted, teams: {count: 2, size: 1}, accept: {timeout: 0s}, allocator: {type: listen}}
  - {id: closed, teams: {count: 2, size: 1}}
regions: [{id: eu}, {id: us}]
allocator: {type: static, servers: [{address: "127.0.0.1:7777", region: eu, capacity: 10}]}
