# The game that docs/tuning.md works through. Its ramps are the defaults.
playlists:
  - id: trios
    teams: {count: 2, size: 3}
regions: [{id: eu}, {id: us}]
