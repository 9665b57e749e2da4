# Alerts on the file of `schedstats record --prometheus`.
groups:
  - name: schedstats-alerts
    rules:
      # It waited for 5% of the time, and for a quarter as long as it ran. Waiting behind its own
      # threads is left out: a batch job does that by design. So are kernel threads, which are in "/".
      - alert: ServiceWaitsForCPU
        expr: >
          rate(schedstats_service_wait_seconds_total{cause!="own", cgroup!="/"}[5m]) > 0.05
          and
          rate(schedstats_service_wait_seconds_total[5m])
          > ignoring (cause) group_left rate(schedstats_service_run_seconds_total[5m]) / 4
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cgroup }} on {{ $labels.instance }} waits for a CPU. Cause: {{ $labels.cause }}.'
          description: >-
            On average {{ $value | printf "%.2f" }} of its threads are waiting. For the holder and a
            remedy, run 'schedstats report' on that host's recording, with --from -10m and --cgroup.

      # One wait in a hundred is longer than 67 ms, with at least one such wait in ten seconds.
      # It needs --trace.
      - alert: ServiceHasLongWaits
        expr: >
          (
            rate(schedstats_service_wait_length_seconds_count{cgroup!="/"}[5m])
            - ignoring (le) rate(schedstats_service_wait_length_seconds_bucket{le="0.067108864"}[5m])
          ) > 0.1
          > rate(schedstats_service_wait_length_seconds_count[5m]) / 100
        for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.cgroup }} on {{ $labels.instance }} often waits longer than 67 ms for a CPU.'

      # The file outlives its recorder, and its counters would then look like a quiet host.
      - alert: SchedstatsRecorderStopped
        expr: time() - schedstats_recorder_last_sample_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: The recorder on {{ $labels.instance }} has stopped writing its counters.

      - alert: SchedstatsRecorderMissesThreads
        expr: >
          rate(schedstats_recorder_incomplete_seconds_total[15m])
          > rate(schedstats_recorder_elapsed_seconds_total[15m]) / 2
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The recorder on {{ $labels.instance }} misses threads, so its services' waiting may be too low, or have the wrong cause.
