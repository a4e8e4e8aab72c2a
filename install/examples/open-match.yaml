# For a studio that keeps its own Open Match, frontend and director, and takes only Lineup's function:
#   lineup mmf --config lineup.yaml --om-query QUERY_SERVICE:50503 --grpc :50502
# A profile's name picks the playlist, and its pools pick the tickets. docs/open-match.md has every search field.
# Ready checks, servers and ratings stay your own, so only the keys that shape a match count here.

playlists:
  # A ticket needs no more than its rating: "double_args": {"rating": 1512}.
  - id: duel
    teams: {count: 2, size: 1}
    # The wait counts from the ticket's create_time, or from "queued_at" in double_args.
    skill: {start: 100, per_second: 5, limit: 600}

  - id: squads
    # A party is one ticket, and stays on one side: "double_args": {"party_size": 3}.
    # Each match's extensions["lineup.proposal"] has the sides and the region.
    teams:
      - {name: red, size: 4}
      - {name: blue, size: 4}
    # Only tickets with the same value play together: "string_args": {"attribute.mode": "ctf"}.
    match_on: [mode]
    # The region is one that everybody reaches in so many ms: "double_args": {"latency.eu": 31}.
    latency: {start: 60, per_second: 2, limit: 150}
