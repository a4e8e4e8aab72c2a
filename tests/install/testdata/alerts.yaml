# Cases for `promtool test rules`. Each series has a sample a minute.
rule_files: [../../../install/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy deployment, with the odd error
    interval: 1m
    input_series:
      - {series: 'lineup_leading{pod="a"}', values: 1x20 0x20}
      - {series: 'lineup_leading{pod="b"}', values: 0x20 1x20}
      - {series: 'lineup_overdue_records', values: 20x41}
      - {series: 'lineup_push_lag_seconds', values: 0x10 70 130 0x29}
      - {series: 'lineup_push_events_total{outcome="delivered"}', values: 0+1000x41}
      - {series: 'lineup_push_events_total{outcome="dropped"}', values: 0x41}
      - {series: 'lineup_archive_lag_seconds{pod="a"}', values: 1x10 60 120 180 0x10 70x15}
      - {series: 'lineup_archive_lag_seconds{pod="b"}', values: 1x10 60 120 180 0x10 70x15}
      - {series: 'lineup_store_trouble{kind="lost"}', values: 0x41}
      - {series: 'lineup_fetch_errors_total{playlist="duel"}', values: 0x10 3x30}
      - {series: 'lineup_calls_total{call="CreateTicket", code="OK"}', values: 0+1000x41}
      - {series: 'lineup_calls_total{call="CreateTicket", code="ResourceExhausted"}', values: 0+10x41}
      - {series: 'lineup_calls_total{call="CreateTicket", code="Unavailable"}', values: 0+10x41}
      - {series: 'lineup_calls_total{call="GetTicket", code="NotFound"}', values: 0+200x41}
      - {series: 'lineup_matches_abandoned_total{playlist="duel", reason="DECLINED"}', values: 0+20x41}
      - {series: 'lineup_matches_abandoned_total{playlist="duel", reason="NO_SERVER"}', values: 0x10 1x30}
      - {series: 'lineup_servers_wanted{playlist="duel", region="eu"}', values: _x10 4 9 stale}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="180"}', values: 0+97x41}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="300"}', values: 0+100x41}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="+Inf"}', values: 0+100x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="1.024"}', values: 0+97x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="4.096"}', values: 0+100x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="+Inf"}', values: 0+100x41}
      - {series: 'lineup_proposals_total{playlist="duel", verdict="stale"}', values: 0+20x41}
      - {series: 'lineup_repairs_total{kind="lost_copy"}', values: 0x10 50000x30}
      - {series: 'lineup_target_out_of_reach{playlist="duel", cause="too_few_players"}', values: 1x41}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: everything wrong but the leader
    interval: 1m
    input_series:
      - {series: 'lineup_leading', values: 1x41}
      - {series: 'lineup_overdue_records', values: 600x41}
      - {series: 'lineup_push_lag_seconds', values: 0+60x41}
      - {series: 'lineup_push_events_total{outcome="dropped"}', values: 0x35 500x6}
      - {series: 'lineup_archive_lag_seconds{pod="a"}', values: 0+60x41}
      - {series: 'lineup_archive_lag_seconds{pod="b"}', values: 0+60x41}
      - {series: 'lineup_fetch_errors_total{playlist="duel"}', values: 0+60x41}
      - {series: 'lineup_calls_total{call="CreateTicket", code="OK"}', values: 0+900x41}
      - {series: 'lineup_calls_total{call="CreateTicket", code="ResourceExhausted"}', values: 0+70x41}
      - {series: 'lineup_calls_total{call="CreateTicket", code="Unavailable"}', values: 0+30x41}
      - {series: 'lineup_matches_abandoned_total{playlist="duel", reason="NO_SERVER"}', values: 0+1x41}
      - {series: 'lineup_servers_wanted{playlist="duel", region="eu"}', values: 4x41}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="180"}', values: 0+90x41}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="300"}', values: 0+100x41}
      - {series: 'lineup_wait_seconds_bucket{playlist="duel", le="+Inf"}', values: 0+100x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="1.024"}', values: 0+50x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="4.096"}', values: 0+100x41}
      - {series: 'lineup_pass_seconds_bucket{playlist="duel", phase="matching", le="+Inf"}', values: 0+100x41}
      - {series: 'lineup_proposals_total{playlist="duel", verdict="illegal"}', values: 0+1x41}
      - {series: 'lineup_repairs_total{kind="lost_copy"}', values: 0+100x41}
      - {series: 'lineup_store_trouble{kind="lost"}', values: 1x41}
      - {series: 'lineup_target_out_of_reach{playlist="duel", cause="skill_limit"}', values: 1x41}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {value: 1, labels: '{alertname="LineupCannotFetchMatches", playlist="duel"}'}
          - {value: 1, labels: '{alertname="LineupStoreIsInTrouble", kind="lost"}'}
          - {value: 1, labels: '{alertname="LineupIsBehind"}'}
          - {value: 1, labels: '{alertname="LineupCannotPushEvents"}'}
          - {value: 1, labels: '{alertname="LineupDropsEvents"}'}
          - {value: 1, labels: '{alertname="LineupArchiveIsBehind"}'}
          - {value: 1, labels: '{alertname="LineupTargetIsOutOfReach", playlist="duel", cause="skill_limit"}'}
          - {value: 1, labels: '{alertname="LineupRefusesTickets"}'}
          - {value: 1, labels: '{alertname="LineupCallsFail"}'}
          - {value: 1, labels: '{alertname="LineupFindsNoServers", playlist="duel"}'}
          - {value: 1, labels: '{alertname="LineupServersAreFull", playlist="duel", region="eu"}'}
          - {value: 1, labels: '{alertname="LineupWaitsAreLong", playlist="duel"}'}
          - {value: 1, labels: '{alertname="LineupPassesAreSlow", playlist="duel", phase="matching"}'}
          - {value: 1, labels: '{alertname="LineupGetsIllegalProposals", playlist="duel"}'}
          - {value: 1, labels: '{alertname="LineupKeepsRepairing", kind="lost_copy"}'}

  - name: the directors are gone, and their series with them
    interval: 1m
    input_series:
      - {series: 'lineup_leading', values: 1x5 stale}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {value: 1, labels: '{alertname="LineupHasNoLeader"}'}
