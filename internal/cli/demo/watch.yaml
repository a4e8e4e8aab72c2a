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
    server: &server {max_duration: 2m} # frees the players of a game that has failed
    rating: {placement_games: 5}
  - id: duel
    description: One against one
    teams: {count: 2, size: 1}
    skill: {start: 10, per_second: 4}
    latency: {start: 70, per_second: 3, limit: 180}
    accept: {cooldowns: [15s]}
    server: *server
    rating: {placement_games: 5}
  - id: casual
    description: Two a side, matched on a hidden rating
    teams: {count: 2, size: 2}
    skill: {start: 100, per_second: 20}
    accept: {timeout: 0s}
    server: *server
    rating: {ranked: false}
regions: [{id: eu}, {id: us}]
allocator:
  type: static
  servers:
    - {address: "eu.example.com:7777", region: eu, capacity: 200}
    - {address: "us.example.com:7777", region: us, capacity: 200}
