AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) $(CJSON_CFLAGS) $(ZSTD_CFLAGS) $(NCURSES_CFLAGS)
# Structures are often started with their first few members, and the rest left zero on purpose.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -ftree-vectorize $(WERROR)
ARFLAGS = cr
LDADD = libschedstats.a $(CJSON_LIBS) $(ZSTD_LIBS)

# All but the commands and the browser, so that the tests can link it too.
noinst_LIBRARIES = libschedstats.a
libschedstats_a_SOURCES = \
	lib/attachments.c lib/attachments.h lib/buckets.h lib/buf.c lib/buf.h lib/clock.c \
	lib/clock.h lib/cpuset.c lib/cpuset.h lib/error.c lib/error.h lib/fatal.c lib/fatal.h \
	lib/fd.c lib/fd.h lib/histogram.c lib/histogram.h lib/human.c lib/human.h lib/map.c \
	lib/map.h lib/mem.c lib/mem.h lib/spool.c lib/spool.h lib/text.c lib/text.h
libschedstats_a_SOURCES += \
	parse/bad_lines.c parse/bad_lines.h parse/limits.h \
	parse/cgroup_path.c parse/cgroup_path.h parse/checkpoint.c parse/checkpoint.h \
	parse/event_syntax.c parse/event_syntax.h parse/excerpt.c parse/excerpt.h parse/fields.c \
	parse/fields.h parse/frames.c parse/frames.h parse/histogram_text.c \
	parse/histogram_text.h parse/input.c parse/input.h parse/latest_lines.c \
	parse/latest_lines.h parse/line_prefix.c parse/line_prefix.h parse/meta.c parse/meta.h \
	parse/outline.c parse/outline.h \
	parse/pasted.c parse/pasted.h parse/pasted_snapshots.c parse/pasted_snapshots.h \
	parse/perf_features.c parse/perf_features.h parse/perf_file.c parse/perf_file.h \
	parse/perf_records.c parse/perf_records.h parse/perfdata.c parse/perfdata.h \
	parse/range_filter.c parse/range_filter.h parse/recording_lines.c \
	parse/recording_lines.h parse/recording_read.c parse/recording_read.h \
	parse/recording_write.c parse/recording_write.h parse/run.c parse/run.h parse/sample.c \
	parse/sample.h parse/score_pattern.c parse/score_pattern.h \
	parse/secrets.c parse/secrets.h parse/snapshot.c \
	parse/snapshot.h parse/snapshot_range.c parse/snapshot_range.h parse/snapshot_text.c \
	parse/snapshot_text.h parse/span.c parse/span.h parse/stream.c parse/stream.h \
	parse/survey.c parse/survey.h parse/tidy.c parse/tidy.h parse/time_range.c \
	parse/time_range.h parse/unified_diff.c parse/unified_diff.h parse/written_number.c \
	parse/written_number.h
libschedstats_a_SOURCES += \
	parse/sources/cgroups.c parse/sources/cgroups.h parse/sources/cpu_time.c \
	parse/sources/cpu_time.h parse/sources/events.c parse/sources/events.h \
	parse/sources/interrupts.c parse/sources/interrupts.h parse/sources/schedstat.c \
	parse/sources/schedstat.h parse/sources/source.h parse/sources/sysfs_tree.c \
	parse/sources/sysfs_tree.h parse/sources/table.c parse/sources/table.h \
	parse/sources/threads.c parse/sources/threads.h parse/sources/topology.c \
	parse/sources/topology.h parse/sources/trace.c parse/sources/trace.h \
	parse/sources/trace_codes.h
libschedstats_a_SOURCES += \
	report/topology/hierarchy.c report/topology/hierarchy.h report/topology/level_guess.c \
	report/topology/level_guess.h report/topology/levels.c report/topology/levels.h \
	report/topology/naming.c report/topology/naming.h
libschedstats_a_SOURCES += \
	report/accounting/account.c report/accounting/account.h \
	report/accounting/histogram_log.c report/accounting/histogram_log.h \
	report/accounting/interval.c report/accounting/interval.h \
	report/accounting/interval_log.c report/accounting/interval_log.h \
	report/accounting/ledger.c report/accounting/ledger.h report/accounting/member_pool.c \
	report/accounting/member_pool.h report/accounting/rebuild.c report/accounting/rebuild.h \
	report/accounting/timeline.c report/accounting/timeline.h report/accounting/window.c \
	report/accounting/window.h
libschedstats_a_SOURCES += \
	report/sources/cgroups.c report/sources/cgroups.h report/sources/column_spec.h \
	report/sources/cpu_time.c report/sources/cpu_time.h report/sources/events.c \
	report/sources/events.h report/sources/interrupts.c report/sources/interrupts.h \
	report/sources/open_wait.c report/sources/open_wait.h report/sources/real_time_runs.c \
	report/sources/real_time_runs.h report/sources/schedstat.c \
	report/sources/schedstat.h report/sources/schedstat_book.c \
	report/sources/schedstat_book.h report/sources/schedstat_notes.c \
	report/sources/schedstat_notes.h report/sources/schedstat_series.c \
	report/sources/schedstat_series.h report/sources/schedstat_state.c \
	report/sources/schedstat_state.h report/sources/schedule.c report/sources/schedule.h \
	report/sources/source.c report/sources/source.h report/sources/table.c \
	report/sources/table.h report/sources/threads.c report/sources/threads.h \
	report/sources/threads_book.c report/sources/threads_book.h \
	report/sources/threads_state.c report/sources/threads_state.h report/sources/trace.c \
	report/sources/trace.h report/sources/trace_book.c report/sources/trace_book.h \
	report/sources/trace_columns.c report/sources/trace_columns.h \
	report/sources/trace_state.c report/sources/trace_state.h \
	report/sources/wait_corrections.c report/sources/wait_corrections.h \
	report/sources/workload_waits.c report/sources/workload_waits.h
libschedstats_a_SOURCES += \
	report/metrics/builtin.c report/metrics/builtin.h report/metrics/column_lists.c \
	report/metrics/column_lists.h report/metrics/columns.c report/metrics/columns.h \
	report/metrics/expr.c report/metrics/expr.h report/metrics/expr_parse.c \
	report/metrics/expr_parse.h report/metrics/run_values.c report/metrics/run_values.h \
	report/metrics/scope.c report/metrics/scope.h report/metrics/value.c \
	report/metrics/value.h
libschedstats_a_SOURCES += \
	report/tables/core_text.c report/tables/core_text.h report/tables/cpu_load.c \
	report/tables/cpu_load.h report/tables/document.c report/tables/document.h \
	report/tables/kinds.c report/tables/kinds.h report/tables/move_matrix.c \
	report/tables/move_matrix.h report/tables/order.c report/tables/order.h \
	report/tables/query.h report/tables/row.c report/tables/row.h report/tables/table.c \
	report/tables/table.h report/tables/table_columns.c report/tables/table_columns.h \
	report/tables/thread_list.c report/tables/thread_list.h report/tables/time_text.c \
	report/tables/time_text.h report/tables/view.c report/tables/view.h
libschedstats_a_SOURCES += \
	report/tables/rows/buses.c report/tables/rows/buses.h report/tables/rows/cgroups.c \
	report/tables/rows/cgroups.h report/tables/rows/cpus.c report/tables/rows/cpus.h \
	report/tables/rows/domains.c report/tables/rows/domains.h \
	report/tables/rows/interrupts.c report/tables/rows/interrupts.h \
	report/tables/rows/intervals.c report/tables/rows/intervals.h \
	report/tables/rows/levels.c report/tables/rows/levels.h report/tables/rows/migrations.c \
	report/tables/rows/migrations.h report/tables/rows/processes.c \
	report/tables/rows/processes.h report/tables/rows/threads.c report/tables/rows/threads.h \
	report/tables/rows/waits.c report/tables/rows/waits.h
libschedstats_a_SOURCES += \
	report/findings/bursts.c report/findings/bursts.h report/findings/cgroup_activity.c \
	report/findings/cgroup_activity.h report/findings/cpu_group.c \
	report/findings/cpu_group.h report/findings/finding.c report/findings/finding.h \
	report/findings/name_parties.c report/findings/name_parties.h report/findings/party.c \
	report/findings/party.h report/findings/rule.h report/findings/rule_input.c \
	report/findings/rule_input.h report/findings/rules.c report/findings/rules.h \
	report/findings/task_activity.c report/findings/task_activity.h
libschedstats_a_SOURCES += \
	report/findings/rules/costly_balancing.c report/findings/rules/costly_balancing.h \
	report/findings/rules/cross_cache_pulls.c report/findings/rules/cross_cache_wakeups.c \
	report/findings/rules/disturbed_isolated.c report/findings/rules/failed_pulls.c \
	report/findings/rules/futile_newidle.c report/findings/rules/interrupt_load.c \
	report/findings/rules/misfit.c report/findings/rules/noisy_neighbour.c \
	report/findings/rules/overloaded_isolated.c report/findings/rules/saturated.c \
	report/findings/rules/saturated.h report/findings/rules/shared_cores.c \
	report/findings/rules/split_domains.c report/findings/rules/starved.c \
	report/findings/rules/stolen_time.c report/findings/rules/stuck_on_little.c \
	report/findings/rules/throttled.c report/findings/rules/throttled_guess.c \
	report/findings/rules/throttled_guess.h report/findings/rules/unexplained_waiting.c \
	report/findings/rules/waiting_beside_idle.c report/findings/rules/yield_storm.c
libschedstats_a_SOURCES += \
	report/compare/bench_table.c report/compare/bench_table.h report/compare/change.c \
	report/compare/change.h report/compare/compare.c report/compare/compare.h \
	report/compare/compared_rows.c report/compare/compared_rows.h \
	report/compare/comparison.c report/compare/comparison.h report/compare/highlights.c \
	report/compare/highlights.h report/compare/level_match.c report/compare/level_match.h \
	report/compare/pairing.c report/compare/pairing.h report/compare/permute.c \
	report/compare/permute.h report/compare/repeats.c report/compare/repeats.h \
	report/compare/run_summary.c report/compare/run_summary.h report/compare/settings.c \
	report/compare/settings.h report/compare/shown_rows.c report/compare/shown_rows.h \
	report/compare/thresholds.c report/compare/thresholds.h report/compare/tree_diff.c \
	report/compare/tree_diff.h report/compare/verdicts.c report/compare/verdicts.h
libschedstats_a_SOURCES += \
	report/analysis.c report/analysis.h report/documents.c report/documents.h \
	report/hierarchy_notes.c report/hierarchy_notes.h report/notes.c report/notes.h \
	report/report.c report/report.h report/trees.c report/trees.h
libschedstats_a_SOURCES += \
	report/format/bench_sheet.c report/format/bench_sheet.h report/format/block_grid.c \
	report/format/block_grid.h report/format/csv.c report/format/csv.h \
	report/format/diff_sheet.c report/format/diff_sheet.h report/format/diff_summary.c \
	report/format/diff_summary.h report/format/format.h report/format/formats.c \
	report/format/formats.h report/format/grid.c report/format/grid.h report/format/json.c \
	report/format/json.h report/format/json_diff.c report/format/json_diff.h \
	report/format/json_rows.c report/format/json_rows.h report/format/json_writer.c \
	report/format/json_writer.h report/format/manual.c report/format/manual.h \
	report/format/markdown.c report/format/markdown.h report/format/perfetto.c \
	report/format/perfetto.h report/format/printer.c report/format/printer.h \
	report/format/prometheus.c report/format/prometheus.h report/format/protobuf.c \
	report/format/protobuf.h report/format/sheet.c report/format/sheet.h \
	report/format/text.c report/format/text.h report/format/text_all.c \
	report/format/text_all.h report/format/text_document.c report/format/text_document.h \
	report/format/text_sheet.c report/format/text_sheet.h report/format/text_table.c \
	report/format/text_table.h report/format/value_text.c report/format/value_text.h
libschedstats_a_SOURCES += \
	schedstats/capture/backlog.c schedstats/capture/backlog.h \
	schedstats/capture/cgroup_files.c schedstats/capture/cgroup_files.h \
	schedstats/capture/cgroup_mounts.c schedstats/capture/cgroup_mounts.h \
	schedstats/capture/clocks.c schedstats/capture/clocks.h schedstats/capture/cpu_units.c \
	schedstats/capture/cpu_units.h schedstats/capture/helper.c schedstats/capture/helper.h \
	schedstats/capture/file_access.c schedstats/capture/file_access.h \
	schedstats/capture/host.c schedstats/capture/host.h schedstats/capture/machine.c \
	schedstats/capture/machine.h schedstats/capture/out_path.c schedstats/capture/out_path.h \
	schedstats/capture/outfile.c schedstats/capture/outfile.h schedstats/capture/process.c \
	schedstats/capture/process.h schedstats/capture/process_table.c \
	schedstats/capture/process_table.h schedstats/capture/rebuild_watch.c \
	schedstats/capture/rebuild_watch.h schedstats/capture/recorder.c \
	schedstats/capture/recorder.h schedstats/capture/rescue.c schedstats/capture/rescue.h \
	schedstats/capture/run_writer.c schedstats/capture/run_writer.h \
	schedstats/capture/scorer.c schedstats/capture/scorer.h schedstats/capture/signals.c \
	schedstats/capture/signals.h schedstats/capture/sysctl.c schedstats/capture/sysctl.h \
	schedstats/capture/sysroot.c schedstats/capture/sysroot.h \
	schedstats/capture/thread_files.c schedstats/capture/thread_files.h \
	schedstats/capture/trim.c schedstats/capture/trim.h schedstats/capture/tunables.c \
	schedstats/capture/tunables.h schedstats/capture/wait_start.c \
	schedstats/capture/wait_start.h schedstats/capture/workload.c schedstats/capture/workload.h
libschedstats_a_SOURCES += \
	schedstats/capture/pmu/counters.c schedstats/capture/pmu/counters.h \
	schedstats/capture/pmu/event_model.c schedstats/capture/pmu/event_names.c \
	schedstats/capture/pmu/event_names.h schedstats/capture/pmu/events.c \
	schedstats/capture/pmu/events.h schedstats/capture/pmu/perf_calls.c \
	schedstats/capture/pmu/perf_calls.h schedstats/capture/pmu/pmu.c \
	schedstats/capture/pmu/pmu.h
libschedstats_a_SOURCES += \
	schedstats/capture/sources/cgroups.c schedstats/capture/sources/cgroups.h \
	schedstats/capture/sources/cpu_time.c schedstats/capture/sources/cpu_time.h \
	schedstats/capture/sources/events.c schedstats/capture/sources/events.h \
	schedstats/capture/sources/interrupts.c schedstats/capture/sources/interrupts.h \
	schedstats/capture/sources/schedstat.c schedstats/capture/sources/schedstat.h \
	schedstats/capture/sources/source.h schedstats/capture/sources/sysfs_tree.c \
	schedstats/capture/sources/sysfs_tree.h schedstats/capture/sources/threads.c \
	schedstats/capture/sources/threads.h schedstats/capture/sources/topology.c \
	schedstats/capture/sources/topology.h schedstats/capture/sources/trace.c \
	schedstats/capture/sources/trace.h schedstats/capture/sources/traced_tasks.c \
	schedstats/capture/sources/traced_tasks.h
libschedstats_a_SOURCES += \
	schedstats/capture/trace/balance_probe.h schedstats/capture/trace/cgroup_ids.c \
	schedstats/capture/trace/cgroup_ids.h schedstats/capture/trace/shared.h \
	schedstats/capture/trace/tracer.c schedstats/capture/trace/tracer.h
libschedstats_a_SOURCES += \
	report/format/html/count_charts.c report/format/html/count_charts.h \
	report/format/html/html.c report/format/html/html.h report/format/html/load_charts.c \
	report/format/html/load_charts.h report/format/html/page.c report/format/html/page.h \
	report/format/html/report_page.c report/format/html/report_page.h \
	report/format/html/sheet_page.c report/format/html/sheet_page.h

# The program is built in bin/, because schedstats/ is a directory of its sources.
bin_PROGRAMS = bin/schedstats
bin_schedstats_SOURCES = \
	schedstats/bench_plan.c schedstats/bench_plan.h schedstats/cmd_bench.c \
	schedstats/cmd_diff.c schedstats/cmd_explain.c schedstats/cmd_export.c \
	schedstats/cmd_list.c schedstats/cmd_record.c schedstats/cmd_report.c \
	schedstats/cmd_topology.c schedstats/commands.h schedstats/ignored_options.c schedstats/ignored_options.h \
	schedstats/live.c schedstats/live.h \
	schedstats/load.c schedstats/load.h schedstats/main.c schedstats/options.c \
	schedstats/options.h schedstats/output.c schedstats/output.h schedstats/progress.c \
	schedstats/progress.h schedstats/record_job.c schedstats/record_job.h \
	schedstats/show_diff.c schedstats/show_diff.h schedstats/show_report.c \
	schedstats/show_report.h schedstats/stop_watcher.c schedstats/stop_watcher.h
bin_schedstats_LDADD = $(LDADD) $(NCURSES_LIBS)
if WITH_NCURSES
bin_schedstats_SOURCES += \
	schedstats/cmd_browse.c schedstats/cmd_top.c schedstats/run_browser.c \
	schedstats/run_browser.h tui/actions.c tui/actions.h tui/browser.c tui/browser.h \
	tui/canvas.c tui/canvas.h tui/keys.c tui/keys.h tui/pane.h tui/rows.c tui/rows.h \
	tui/save.c tui/save.h tui/screen.c tui/screen.h tui/setup.h tui/table_view.c \
	tui/table_view.h tui/tasks_here.c tui/tasks_here.h tui/terminal.c tui/terminal.h \
	tui/time_range.c tui/time_range.h tui/tui.c tui/tui.h tui/panes/columns.c \
	tui/panes/detail.c tui/panes/detail.h tui/panes/heat.c tui/panes/help.c tui/panes/list.c \
	tui/panes/moves.c tui/panes/notes.c tui/panes/table.c tui/panes/table.h tui/panes/time.c \
	tui/panes/waits.c
else
bin_schedstats_SOURCES += schedstats/cmd_no_browser.c
endif

nodist_libschedstats_a_SOURCES = page_css.c page_js.c
page_css.c: report/format/html/page.css
	$(AM_V_GEN)$(srcdir)/build-aux/embed page_css $(srcdir)/report/format/html/page.css >$@.tmp && mv $@.tmp $@
page_js.c: report/format/html/page.js
	$(AM_V_GEN)$(srcdir)/build-aux/embed page_js $(srcdir)/report/format/html/page.js >$@.tmp && mv $@.tmp $@

bpf_files = \
	schedstats/capture/trace/bpf/trace.bpf.c schedstats/capture/trace/bpf/kernel.h \
	schedstats/capture/trace/bpf/moves.h schedstats/capture/trace/bpf/records.h \
	schedstats/capture/trace/bpf/state.h schedstats/capture/trace/bpf/switches.h \
	schedstats/capture/trace/bpf/waits.h schedstats/capture/trace/bpf/wasted.h
if WITH_BPF
libschedstats_a_SOURCES += \
	schedstats/capture/trace/balance_probe.c schedstats/capture/trace/libbpf.c \
	schedstats/capture/trace/libbpf.h
nodist_libschedstats_a_SOURCES += trace_object.c
endif
# -g makes the BTF that libbpf needs. Version 3 of the instruction set has the atomic exchanges.
trace.bpf.o: $(bpf_files) schedstats/capture/trace/shared.h lib/buckets.h parse/sources/trace_codes.h
	$(AM_V_GEN)$(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall $(WERROR) -ffile-prefix-map=$(srcdir)=. \
		-fdebug-compilation-dir=. -I$(srcdir) $(BPF_INCLUDES) \
		-c $(srcdir)/schedstats/capture/trace/bpf/trace.bpf.c -o $@
trace_object.c: trace.bpf.o
	$(AM_V_GEN)$(srcdir)/build-aux/embed trace_object trace.bpf.o >$@.tmp && mv $@.tmp $@

dist_man_MANS = man/schedstats.1 man/schedstats.data.5
dist_doc_DATA = README.md CHANGELOG.md
guidesdir = $(docdir)/docs
dist_guides_DATA = docs/architecture.md docs/are-my-isolated-cpus-quiet.md \
	docs/did-my-patch-help.md docs/performance.md docs/what-happened-last-night.md \
	docs/why-is-its-tail-slow.md docs/why-is-my-service-waiting.md
referencedir = $(guidesdir)/reference
dist_reference_DATA = docs/reference/browser.md docs/reference/diff.md docs/reference/events.md \
	docs/reference/export.md docs/reference/findings.md docs/reference/input.md \
	docs/reference/json.md docs/reference/report.md docs/reference/sharing.md \
	docs/reference/tasks.md docs/reference/tracing.md
examplesdir = $(docdir)/examples
dist_examples_DATA = contrib/prometheus/schedstats.rules.yml

bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
fishdir = $(datadir)/fish/vendor_completions.d
dist_bash_DATA = contrib/completions/schedstats
dist_zsh_DATA = contrib/completions/_schedstats
dist_fish_DATA = contrib/completions/schedstats.fish

unitdir = $(prefix)/lib/systemd/system
dist_unit_DATA = contrib/systemd/schedstats-prometheus.timer
unit_templates = contrib/systemd/schedstats-prometheus.service.in \
	contrib/systemd/schedstats-recorder.service.in
unit_DATA = schedstats-prometheus.service schedstats-recorder.service
$(unit_DATA): $(unit_templates) Makefile
	$(AM_V_GEN)sed 's|[@]bindir[@]|$(bindir)|' $(srcdir)/contrib/systemd/$@.in >$@

# Rewrites the completions from --help. A test fails if they are out of date.
completions: bin/schedstats
	$(srcdir)/build-aux/completions.py bin/schedstats $(srcdir)/contrib/completions

UNIT_TESTS = tests/unit/test_analysis tests/unit/test_events tests/unit/test_expr \
	tests/unit/test_ledger tests/unit/test_levels tests/unit/test_lib tests/unit/test_order \
	tests/unit/test_open_wait tests/unit/test_rebuild
tests_unit_libunit_a_SOURCES = tests/unit/snapshots.c tests/unit/snapshots.h tests/unit/unit.h
UNIT_LDADD = tests/unit/libunit.a $(LDADD) $(CMOCKA_LIBS)
tests_unit_test_analysis_LDADD = $(UNIT_LDADD)
tests_unit_test_events_LDADD = $(UNIT_LDADD)
tests_unit_test_expr_LDADD = $(UNIT_LDADD)
tests_unit_test_ledger_LDADD = $(UNIT_LDADD)
tests_unit_test_levels_LDADD = $(UNIT_LDADD)
tests_unit_test_lib_LDADD = $(UNIT_LDADD)
tests_unit_test_open_wait_LDADD = $(UNIT_LDADD)
tests_unit_test_order_LDADD = $(UNIT_LDADD)
tests_unit_test_rebuild_LDADD = $(UNIT_LDADD)
if HAVE_CMOCKA
check_LIBRARIES = tests/unit/libunit.a
check_PROGRAMS = $(UNIT_TESTS)
else
check-local:
	@echo 'The unit tests need cmocka: install it and configure again.' >&2; false
endif

CLI_TESTS = \
	tests/cli/test_accounting.py tests/cli/test_browser.py tests/cli/test_captures.py \
	tests/cli/test_diff.py tests/cli/test_docs.py tests/cli/test_events.py \
	tests/cli/test_findings.py tests/cli/test_input.py tests/cli/test_output.py \
	tests/cli/test_record.py tests/cli/test_catalogue.py tests/cli/test_layout.py \
	tests/cli/test_long_runs.py tests/cli/test_thresholds.py tests/cli/test_pastes.py \
	tests/cli/test_tasks.py tests/cli/test_sampling.py tests/cli/test_trace.py \
	tests/cli/test_bench.py tests/cli/test_formats.py tests/cli/test_ranges.py \
	tests/cli/test_privacy.py tests/cli/test_pictures.py tests/cli/test_machines.py \
	tests/cli/test_options.py tests/cli/test_limits.py tests/cli/test_cgroup_names.py \
	tests/cli/test_bad_lines.py tests/cli/test_flight_recorder.py
TESTS = $(CLI_TESTS) $(check_PROGRAMS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 $(srcdir)/tests/cli/run.py
TEST_SETTINGS = SCHEDSTATS=$(abs_builddir)/bin/schedstats FIXTURES=$(abs_srcdir)/fixtures \
	LOAD=$(abs_builddir)/tests/guest/load WITH_NCURSES=$(with_ncurses) WITH_BPF=$(with_bpf) \
	PYTHONDONTWRITEBYTECODE=1
AM_TESTS_ENVIRONMENT = export $(TEST_SETTINGS);

EXTRA_PROGRAMS = tests/guest/load $(FUZZERS)
tests_guest_load_LDADD = -lpthread
check-guest: bin/schedstats tests/guest/load
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_guest.py
if WITH_BPF
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_trace.py
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_hosts.py
endif
check-page: bin/schedstats
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/page/test_page.py
exam: bin/schedstats tests/guest/load
	rm -rf exam-recordings
	$(TEST_SETTINGS) python3 $(srcdir)/tests/guest/exam.py exam-recordings
# ARM64_BUILD is a cross-build's directory; `./bootstrap arm64` makes one.
check-arm64: bin/schedstats
	$(TEST_SETTINGS) ARM64_BUILD=$(ARM64_BUILD) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_arm64.py

# Configure with CC=clang CFLAGS='-g -O1 -fsanitize=address,undefined,fuzzer-no-link' for these.
FUZZERS = tests/fuzz/input tests/fuzz/recording tests/fuzz/syntax
FUZZ_SECONDS = 6
tests_fuzz_input_SOURCES = tests/fuzz/input.c tests/fuzz/harness.c tests/fuzz/harness.h
tests_fuzz_recording_SOURCES = tests/fuzz/recording.c tests/fuzz/harness.c
tests_fuzz_input_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_recording_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_syntax_LDFLAGS = -fsanitize=fuzzer
fuzz: $(FUZZERS)
	$(srcdir)/tests/fuzz/run tests/fuzz $(FUZZ_SECONDS)

bench: bin/schedstats
	$(srcdir)/tests/bench/bench.py bin/schedstats bench-data

clean-local:
	rm -rf tests/fuzz/corpus tests/fuzz/log bench-data exam-recordings

.PHONY: bench check-arm64 check-guest check-page completions exam fuzz
CLEANFILES = page_css.c page_js.c trace.bpf.o trace_object.c $(EXTRA_PROGRAMS) $(unit_DATA)
EXTRA_DIST = $(bpf_files) build-aux/embed report/format/html/page.css report/format/html/page.js \
	LICENSE bootstrap build-aux/completions.py build-aux/install-packages debian fixtures \
	$(unit_templates) docs/reference/browser.png \
	$(CLI_TESTS) tests/cli/golden tests/cli/run.py tests/cli/support.py tests/fuzz/run \
	tests/cli/pages.py tests/page/test_page.py tests/guest/bench.sh docs/reference/page.png \
	tests/bench/churn tests/bench/cgroups.sh tests/bench/sample.sh tests/bench/soak.sh \
	tests/bench/bench.py tests/bench/big-machine tests/bench/start.sh tests/bench/timer.c \
	tests/guest/events.sh tests/guest/kernel.sh tests/guest/provoke.sh \
	tests/guest/recorder.sh tests/guest/terminal.sh tests/guest/test_guest.py \
	tests/guest/run tests/guest/fetch tests/guest/guest.py tests/guest/tasks.sh \
	tests/guest/exam.py tests/guest/exam.sh tests/guest/test_trace.py tests/guest/trace_truth.py \
	tests/guest/flight.sh tests/guest/trace.sh tests/guest/trace-limits.sh tests/guest/trace-ext.sh \
	tests/guest/minimal_ext.bpf.c tests/guest/test_hosts.py tests/guest/cgroups.sh \
	tests/guest/cgroups-v1.sh tests/guest/disks.sh tests/guest/settings.sh \
	tests/guest/run-arm64 tests/guest/arm64.sh tests/guest/arm64-pmu.sh tests/guest/test_arm64.py
