# Prometheus alert rules for Tickwire; metrics.md explains them. None looks at
# CPU: ticks run on one goroutine, so they can run late on a machine that is mostly idle.
groups:
  - name: tickwire
    rules:
      - alert: TickwireTicksOverBudget
        expr: rate(tickwire_ticks_over_budget_total[5m]) / rate(tickwire_ticks_total[5m]) > 0.01
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 1% of ticks take longer than their period. The inspector shows which system.

      - alert: TickwireTicksSkipped
        expr: rate(tickwire_ticks_skipped_total[5m]) / rate(tickwire_ticks_total[5m]) > 0.01
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The server is too far behind to make up its ticks, so matches run slow.

      - alert: TickwireTickHung
        expr: increase(tickwire_ticks_hung_total[5m]) > 0 or tickwire_ticking == 0
        labels:
          severity: critical
        annotations:
          summary: A tick ran for over a second. The log has every goroutine's stack.

      - alert: TickwireCheckpointsStale
        expr: tickwire_checkpoint_age_seconds > 30
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Checkpoints are not being stored, so a crash would cost over 30 s of play. The log says why.

      - alert: TickwireDatabaseUnreachable
        expr: rate(tickwire_epoch_check_failures_total[1m]) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The database does not answer. Matches go on, but none could be restored or moved.

      - alert: TickwireDesyncs
        expr: increase(tickwire_resyncs_total[10m]) > 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Clients keep reporting failed checksums.

      - alert: TickwireDatagramsDropped
        # The other reasons are what strangers send.
        expr: |
          sum without (reason) (rate(tickwire_datagrams_dropped_total{reason=~"ring_full|receive_buffer_full"}[5m]))
            / rate(tickwire_datagrams_received_total[5m]) > 0.01
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 1% of datagrams are dropped before the server can read them.

      - alert: TickwireJoinsFailing
        expr: |
          sum by (region) (rate(tickwire_joins_total{outcome="failed"}[5m]))
            / sum by (region) (rate(tickwire_joins_total{outcome!="refused"}[5m])) > 0.001
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Under 99.9% of this region's joins succeed.
