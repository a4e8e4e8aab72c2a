# The demo's config. A game there lasts a moment, so the ramps and the cooldown are as hurried.
playlists:
  - id: trios
    teams:
      - {name: red, size: 3}
      - {name: blue, size: 3}
    skill: {start: 100, per_second: 800}
    latency: {start: 80, per_second: 100, limit: 180}
    quality: {start: 0.8, per_second: 0.4}
    accept: {cooldowns: [2s]}
    maps: [harbour, foundry, glacier, canyon]
    rating: {placement_games: 1, scores: true}
regions: [{id: eu}, {id: us}]
allocator:
  type: static
  servers:
    - {address: "eu.example.com:7777", region: eu, capacity: 100}
    - {address: "us.example.com:7777", region: us, capacity: 100}
