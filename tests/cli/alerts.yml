# For `promtool test rules`. Each series gains so much in a minute.
rule_files: [../../contrib/prometheus/schedstats.alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'schedstats_service_wait_seconds_total{instance="a",cgroup="api.service",cause="quota"}', values: 0+30x20}
      - {series: 'schedstats_service_run_seconds_total{instance="a",cgroup="api.service"}', values: 0+60x20}
      - {series: 'schedstats_service_wait_seconds_total{instance="a",cgroup="batch.service",cause="own"}', values: 0+600x20}
      - {series: 'schedstats_service_wait_seconds_total{instance="a",cgroup="batch.service",cause="kernel"}', values: 0+30x20}
      - {series: 'schedstats_service_run_seconds_total{instance="a",cgroup="batch.service"}', values: 0+600x20}
      - {series: 'schedstats_service_wait_seconds_total{instance="a",cgroup="cron.service",cause="neighbour"}', values: 0+1x20}
      - {series: 'schedstats_service_run_seconds_total{instance="a",cgroup="cron.service"}', values: 0+1x20}
      - {series: 'schedstats_service_wait_seconds_total{instance="a",cgroup="/",cause="neighbour"}', values: 0+30x20}
      - {series: 'schedstats_service_run_seconds_total{instance="a",cgroup="/"}', values: 0+1x20}
      - {series: 'schedstats_service_wait_length_seconds_count{instance="a",cgroup="api.service"}', values: 0+600x20}
      - {series: 'schedstats_service_wait_length_seconds_bucket{instance="a",cgroup="api.service",le="0.067108864"}', values: 0+588x20}
      - {series: 'schedstats_service_wait_length_seconds_count{instance="a",cgroup="batch.service"}', values: 0+6000x20}
      - {series: 'schedstats_service_wait_length_seconds_bucket{instance="a",cgroup="batch.service",le="0.067108864"}', values: 0+5988x20}
      - {series: 'schedstats_recorder_last_sample_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'schedstats_recorder_last_sample_timestamp_seconds{instance="b"}', values: 0+0x20}
      - {series: 'schedstats_recorder_elapsed_seconds_total{instance="a"}', values: 0+60x20}
      - {series: 'schedstats_recorder_incomplete_seconds_total{instance="a"}', values: 0+6x20}
      - {series: 'schedstats_recorder_elapsed_seconds_total{instance="c"}', values: 0+60x20}
      - {series: 'schedstats_recorder_incomplete_seconds_total{instance="c"}', values: 0+60x20}
    promql_expr_test:
      - expr: count by (alertname, instance, cgroup, cause) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ServiceWaitsForCPU",instance="a",cgroup="api.service",cause="quota"}', value: 1}
          - {labels: '{alertname="ServiceHasLongWaits",instance="a",cgroup="api.service"}', value: 1}
          - {labels: '{alertname="SchedstatsRecorderStopped",instance="b"}', value: 1}
          - {labels: '{alertname="SchedstatsRecorderMissesThreads",instance="c"}', value: 1}
