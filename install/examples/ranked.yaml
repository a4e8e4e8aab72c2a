# A ranked five-a-side with parties and roles. docs/rules.md has more on both roles and rule sets.

playlists:
  - id: ranked
    description: Ranked five-a-side
    teams: {count: 2, size: 5}
    # Each player sends the roles that they accept, best first: "roles": ["support", "tank"].
    # Nobody gets another until they have waited for autofill_after.
    roles: {tank: 1, damage: 2, support: 2}
    autofill_after: 2m
    party:
      max_size: 3 # a larger party is refused
      # The sides' largest parties may differ by one player, so a trio does not meet five solo players.
      # After 100 s they may differ by two.
      max_mismatch: {start: 1, per_second: 0.01, limit: 2}
    # Only players who send the same value play together: "attributes": {"build": "1.4.2"}.
    match_on: [build]
    skill: {start: 100, per_second: 5, limit: 800}
    # A player is on the leaderboard after five games.
    rating: {placement_games: 5}

# Players report their latency to these, and to no others.
regions:
  - {id: eu, ping: "eu.example.com:7770"}
  - {id: us, ping: "us.example.com:7770"}

# Put your own game servers here. docs/allocators.md has Agones and other hosts.
allocator:
  type: static
  servers:
    - {address: "eu1.example.com:7777", region: eu, capacity: 100}
    - {address: "us1.example.com:7777", region: us, capacity: 100}
