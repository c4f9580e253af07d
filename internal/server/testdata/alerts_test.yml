rule_files: [../../../docs/alerts.yml]
tests:
  - name: a busy server that keeps its budget, under a flood of forgeries, is quiet
    interval: 1m
    input_series:
      - { series: process_cpu_seconds_total, values: 0+120x20 }
      - { series: tickwire_ticking, values: 1x20 }
      - { series: tickwire_checkpoint_age_seconds, values: 5x20 }
      - { series: tickwire_epoch_check_failures_total, values: 3x20 }
      - { series: tickwire_ticks_total, values: 0+3600x20 }
      - { series: tickwire_ticks_over_budget_total, values: 0+10x20 }
      - { series: tickwire_ticks_skipped_total, values: 0x20 }
      - { series: tickwire_ticks_hung_total, values: 0x20 }
      - { series: tickwire_resyncs_total, values: 0x10 1x10 }
      - { series: tickwire_datagrams_received_total, values: 0+100000x20 }
      - { series: 'tickwire_datagrams_dropped_total{reason="forged"}', values: 0+50000x20 }
      - { series: 'tickwire_datagrams_dropped_total{reason="ring_full"}', values: 0+10x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 15m, exp_samples: [] }

  - name: every rule fires on an idle machine in trouble
    interval: 1m
    input_series:
      - { series: process_cpu_seconds_total, values: 0+1x20 }
      - { series: tickwire_ticks_total, values: 0+3600x20 }
      - { series: tickwire_ticks_over_budget_total, values: 0+100x20 }
      - { series: tickwire_ticks_skipped_total, values: 0+100x20 }
      - { series: tickwire_ticks_hung_total, values: 0x12 1x8 }
      - { series: tickwire_resyncs_total, values: 0+1x20 }
      - { series: tickwire_checkpoint_age_seconds, values: 0+60x20 }
      - { series: tickwire_epoch_check_failures_total, values: 0+60x20 }
      - { series: tickwire_datagrams_received_total, values: 0+100000x20 }
      - { series: 'tickwire_datagrams_dropped_total{reason="receive_buffer_full"}', values: 0+2000x20 }
      - { series: 'tickwire_joins_total{region="eu",outcome="placed"}', values: 0+1000x20 }
      - { series: 'tickwire_joins_total{region="eu",outcome="failed"}', values: 0+2x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="TickwireTicksOverBudget"}', value: 1 }
          - { labels: '{alertname="TickwireTicksSkipped"}', value: 1 }
          - { labels: '{alertname="TickwireTickHung"}', value: 1 }
          - { labels: '{alertname="TickwireCheckpointsStale"}', value: 1 }
          - { labels: '{alertname="TickwireDatabaseUnreachable"}', value: 1 }
          - { labels: '{alertname="TickwireDesyncs"}', value: 1 }
          - { labels: '{alertname="TickwireJoinsFailing"}', value: 1 }
          - { labels: '{alertname="TickwireDatagramsDropped"}', value: 1 }

  - name: a tick that never ends keeps firing
    interval: 1m
    input_series:
      - { series: tickwire_ticking, values: 1 0x20 }
      - { series: tickwire_ticks_hung_total, values: 0 1x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="TickwireTickHung"}', value: 1 }]
