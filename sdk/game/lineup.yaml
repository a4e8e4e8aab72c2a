playlists:
  - id: duel
    teams: {count: 2, size: 1}
    # With few players about, the search soon takes anybody.
    skill: {start: 200, per_second: 500, limit: 5000}
    accept: {timeout: 20s, cooldowns: [10s]}
    server: {reservation: 20s, reconnect: 20s, max_duration: 10m}
    rating:
      placement_games: 1
      tiers:
        - {name: Pebble, from: 500}
        - {name: Stone, from: 900}
        - {name: Boulder, from: 1200}
        - {name: Mountain, from: 1500}

allocator:
  type: static
  servers:
    # Players are told this address. Ours is a path on the page's own host, and yours might be a wss:// URL.
    - {address: /play, capacity: 100}
