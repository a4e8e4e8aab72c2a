# A battle royale for 100 players, with bots and backfill. docs/servers.md has the game server's part.

playlists:
  - id: royale
    description: 25 squads of four
    # Parties stay whole, and solo players fill the squads around them.
    teams: {name: squad, count: 25, size: 4, min_count: 5, min_size: 1}
    # 100 players start at once. After 30 s, five squads are enough, and bots take every empty seat.
    # Squads are kept as even as can be, but a whole squad may meet a lone player.
    # The result leaves the bots out, and people are rated against people.
    short_handed: {mode: bots, after: 30s, max_imbalance: 3}
    # Latecomers take bots' seats. When it is too late to drop in, the game server closes the match:
    #   DELETE /v1/matches/{id}/backfill
    backfill: auto
    # It takes a wide window to find 100 players.
    skill: {start: 300, per_second: 10, limit: 1200}
    # No ready check: among 100 players, somebody would always fail it.
    accept: {timeout: 0s}
    # The game server reports each join. A seat that nobody takes in a minute is free again.
    server: {reservation: 1m, max_duration: 40m}
    # Ratings are matched on, but there is no leaderboard.
    rating: {ranked: false}

# Put your own game servers here. docs/allocators.md has Agones and other hosts.
allocator:
  type: static
  servers:
    - {address: "royale1.example.com:7777", capacity: 10}
    - {address: "royale2.example.com:7777", capacity: 10}
