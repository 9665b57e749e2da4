# Example queries, as recording rules. Take rate() before sum(): each CPU's counter wraps
# and is reset by itself.
groups:
  - name: schedstats
    rules:
      # Tasks waiting for a CPU, on average.
      - record: instance:sched_waiting_tasks:rate5m
        expr: sum without (cpu) (rate(schedstats_run_delay_seconds_total[5m]))
      # The same on the worst CPU. Far above the mean for a CPU, it suggests pinning.
      - record: instance:sched_waiting_tasks:max_rate5m
        expr: max without (cpu) (rate(schedstats_run_delay_seconds_total[5m]))
      # Seconds waited for each turn on a CPU.
      - record: instance:sched_wait_per_slice_seconds:rate5m
        expr: >
          sum without (cpu) (rate(schedstats_run_delay_seconds_total[5m]))
          / sum without (cpu) (rate(schedstats_pcount_total[5m]))
      # Tasks pulled each second, by level.
      - record: instance_level:sched_pulls:rate5m
        expr: sum without (cpu, idle_type) (rate(schedstats_lb_gained_total[5m]))
      # Share of newidle attempts that found nothing to do, by level.
      - record: instance_level:sched_newidle_futile:ratio5m
        expr: >
          sum without (cpu) (rate(schedstats_lb_balanced_total{idle_type="newidle"}[5m]))
          / sum without (cpu) (rate(schedstats_lb_count_total{idle_type="newidle"}[5m]))
      # Share of wake-ups that reach each level.
      - record: instance_level:sched_remote_wakeups:ratio5m
        expr: >
          sum without (cpu) (rate(schedstats_ttwu_wake_remote_total[5m]))
          / ignoring (level) group_left sum without (cpu) (rate(schedstats_ttwu_count_total[5m]))
      - alert: SchedstatsOff
        expr: schedstats_enabled == 0
        for: 15m
        annotations:
          summary: The balancer's counters are switched off.
