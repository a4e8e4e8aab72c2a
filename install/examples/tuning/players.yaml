# A population, for `lineup simulate` and `lineup tune`. Every key is optional: docs/simulator.md has them all.
skill: {mean: 1500, deviation: 300, rating_error: 60}
parties: {1: 75, 2: 18, 3: 7}
regions:
  - {id: eu, share: 60, latency: {eu: 25, us: 110}, jitter: 12}
  - {id: us, share: 40, latency: {us: 30, eu: 110}, jitter: 15, offset: -6h}
daily: [5, 2, 1, 2, 4, 6, 10, 9] # every three hours from midnight, by each region's own clock
patience: {median: 4m, p90: 10m}
decline: 0.01
