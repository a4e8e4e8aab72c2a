# The config of `lineup demo --watch`. Waits here last seconds, so that there is time to look at a ticket.
playlists:
  - id: trios
    description: Three a side, with parties and backfill
    teams:
      - {name: red, size: 3}
      - {name: blue, size: 3}
    skill: {start: 50, per_second: 6}
    latency: {start: 70, per_second: 3, limit: 180}
    accept: {cooldowns: [15s]}
    maps: [harbour, foundry, glacier, canyon]
    timeout: 2m
    server: &server {max_duration: 10m} # frees the players of a game that has failed
    rating: &ranked
      placement_games: 3
      tiers:
        - {name: Bronze}
        - {name: Silver, from: 950}
        - {name: Gold, from: 1150}
        - {name: Platinum, from: 1350}
        - {name: Diamond, from: 1550}
  - id: duel
    description: One against one
    teams: {count: 2, size: 1}
    skill: {start: 10, per_second: 4}
    latency: {start: 70, per_second: 3, limit: 180}
    accept: {cooldowns: [15s]}
    timeout: 2m
    server: *server
    rating: *ranked
  - id: casual
    description: Two a side, matched on a hidden rating
    teams: {count: 2, size: 2}
    skill: {start: 100, per_second: 20}
    accept: {timeout: 0s}
    timeout: 2m
    server: *server
    rating: {ranked: false}
regions: [{id: eu}, {id: us}, {id: asia}]
allocator:
  type: static
  servers:
    - {address: "eu.example.com:7777", region: eu, capacity: 200}
    - {address: "us.example.com:7777", region: us, capacity: 200}
    - {address: "asia.example.com:7777", region: asia, capacity: 200}
