# Prometheus alert rules for Lineup. docs/failures.md says what each failure looks like and how it heals.
groups:
  - name: lineup
    rules:
      - alert: LineupHasNoLeader
        expr: (sum(lineup_leading) or vector(0)) < 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No director is fetching matches.
          description: The directors are down or cannot reach Redis. Tickets keep their places. Run lineup doctor.

      - alert: LineupStoreIsInTrouble
        expr: max by (kind) (max_over_time(lineup_store_trouble[1m])) > 0
        labels: {severity: critical}
        annotations:
          summary: The store is in trouble ({{ $labels.kind }}).
          description: It has lost its data, may evict it, or is full. /readyz and lineup doctor say what to do.

      - alert: LineupCannotFetchMatches
        expr: sum by (playlist) (rate(lineup_fetch_errors_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Fetches for playlist {{ $labels.playlist }} keep failing.
          description: Open Match, the evaluator or the playlist's function is at fault. The director's log has the cause.

      - alert: LineupIsBehind
        expr: max(lineup_overdue_records) > 500
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The directors are behind with their work.
          description: New tickets are refused past 2,000 overdue records. Add directors, unless Redis's core is full.

      - alert: LineupArchiveIsBehind
        expr: max(lineup_archive_lag_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Finished matches have waited {{ $value | humanizeDuration }} for the archive.
          description: It is down, full or too slow. Nothing is lost, but the backlog takes room in the store until it is back. Run lineup doctor.

      - alert: LineupRefusesTickets
        expr: sum(rate(lineup_calls_total{call="CreateTicket", code="ResourceExhausted"}[5m])) / sum(rate(lineup_calls_total{call="CreateTicket"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of new tickets are turned away.
          description: Lineup is past its capacity, or the pool has reached --max-waiting.

      - alert: LineupCallsFail
        expr: sum(rate(lineup_calls_total{code=~"Unavailable|Internal"}[5m])) / sum(rate(lineup_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 2% of calls fail.
          description: Redis or the rating service is down. The frontend's log has the cause.

      - alert: LineupFindsNoServers
        expr: sum by (playlist) (rate(lineup_matches_abandoned_total{reason="NO_SERVER"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Matches in playlist {{ $labels.playlist }} fall through because their allocator fails.
          description: The director's log has the allocator's error.

      - alert: LineupServersAreFull
        expr: sum by (playlist, region) (lineup_servers_wanted) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Matches of playlist {{ $labels.playlist }} wait in line for a server in region {{ $labels.region }}.
          description: It would take {{ $value }} more servers to start them all.

      - alert: LineupWaitsAreLong
        expr: histogram_quantile(0.95, sum by (playlist, le) (rate(lineup_wait_seconds_bucket[15m]))) > 180
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One player in twenty waits over three minutes in playlist {{ $labels.playlist }}.
          description: Ask for a waiting ticket's explanation, and loosen the ramp that blocks it.

      - alert: LineupTargetIsOutOfReach
        expr: max by (playlist, cause) (lineup_target_out_of_reach{cause=~"skill_limit|other_rules"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The rules of playlist {{ $labels.playlist }} keep its target wait out of reach ({{ $labels.cause }}).
          description: The console's page for the queue says for which tickets. Loosen that rule, or promise less.

      - alert: LineupPassesAreSlow
        expr: histogram_quantile(0.95, sum by (playlist, phase, le) (rate(lineup_pass_seconds_bucket[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.phase }} of playlist {{ $labels.playlist }} takes over two seconds a pass.
          description: Every playlist waits for the slowest. Give the function, or Open Match's query service, more CPU.

      - alert: LineupGetsIllegalProposals
        expr: sum by (playlist) (rate(lineup_proposals_total{verdict="illegal"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The function of playlist {{ $labels.playlist }} proposes illegal matches.
          description: The director's log and the tickets' explanations name the rule.

      - alert: LineupKeepsRepairing
        expr: sum by (kind) (rate(lineup_repairs_total[10m])) > 1
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Open Match keeps drifting from the store ({{ $labels.kind }}).
          description: Its Redis may be restarting or evicting, or another director may be taking this deployment's tickets.

      - alert: LineupCannotPushEvents
        expr: max(lineup_push_lag_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Events have waited minutes to be pushed.
          description: The leading director's log has the receiver's reply. Past push.max_backlog, the oldest are dropped.

      - alert: LineupDropsEvents
        expr: sum(increase(lineup_push_events_total{outcome="dropped"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Events left the feed before they were pushed, and will never be.
          description: Mend the receiver, and have it read the state of what it follows afresh.
