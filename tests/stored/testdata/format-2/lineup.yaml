playlists:
  - {id: duel, teams: {count: 2, size: 1}, skill: {start: 1000}, no_rematch: 1h, maps: [harbour], rating: {placement_games: 1, scores: true}}
  - {id: squad, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, accept: {timeout: 0s}, backfill: auto}
  - id: arena
    accept: {timeout: 0s}
    roles: {tank: 1, healer: 1}
    rating: {from: duel}
    rating_attribute: skill
    ruleset:
      playerAttributes:
        - {name: skill, type: number}
        - {name: level, type: number}
        - {name: mode, type: string}
        - {name: gear, type: string_list}
        - {name: form, type: string_number_map}
      teams: [{name: side, quantity: 2, minPlayers: 1, maxPlayers: 2}]
      rules:
        - {name: SameMode, type: batchDistance, batchAttribute: mode}
        - {name: CloseLevel, type: batchDistance, batchAttribute: level, maxDistance: 2}
        - {name: EqualSides, type: comparison, operation: "=", measurements: "count(teams[*].players)"}
  - id: coop
    teams: {count: 2, size: 4, min_count: 1, min_size: 1}
    short_handed: {mode: bots, after: 0s, max_imbalance: 4}
    server: {reservation: 1h, reconnect: 1h}
    backfill: auto
  - {id: hosted, teams: {count: 2, size: 1}, accept: {timeout: 0s}, allocator: {type: listen}}
  - id: confirmed
    teams: {size: 1}
    accept: {timeout: 0s}
    allocator: {type: static, confirm: true, timeout: 1h, answer_timeout: 1h, servers: [{address: "127.0.0.1:7001"}, {address: "127.0.0.1:7002"}]}
  - {id: scarce, teams: {count: 2, size: 1}, allocator: {type: static, servers: [{address: "127.0.0.1:7003"}]}}
  - {id: brief, teams: {count: 2, size: 1}, timeout: 4s, accept: {timeout: 4s}, server: {reservation: 4s, silent_after: 4s}, backfill: auto}
  - {id: aimed, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, match_on: [mode], skill: {target_wait: 1s}}
  - {id: over, teams: {count: 2, size: 1}, schedule: {zone: UTC, dates: [{until: "2020-01-01 00:00"}]}}
  - {id: ladder, teams: {count: 2, size: 2}, rating: {placement_games: 1, scores: true, tiers: [{name: Low}, {name: High, from: 1100, top: 1}]}}
  - {id: rungs, teams: {count: 2, size: 2}, rating: {shares: ladder}}
  - {id: closed, teams: {count: 2, size: 1}}
regions: [{id: eu}, {id: us}, {id: ap}]
attributes: [{name: conduct, type: string, from: backend}]
allocator: {type: static, servers: [{address: "127.0.0.1:7777", region: eu, capacity: 20}]}
