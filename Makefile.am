AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) $(CJSON_CFLAGS) $(ZSTD_CFLAGS) $(NCURSES_CFLAGS)
# Structures are often started with their first few members, and the rest left zero on purpose.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
LDADD = libschedstats.a $(CJSON_LIBS) $(ZSTD_LIBS)

# All but the commands and the browser, so that the tests can link it too.
noinst_LIBRARIES = libschedstats.a
libschedstats_a_SOURCES = \
	lib/buf.c lib/buf.h lib/cpuset.c lib/cpuset.h lib/error.c lib/error.h lib/fd.c lib/fd.h \
	lib/human.c lib/human.h lib/map.c lib/map.h lib/mem.c lib/mem.h lib/text.c lib/text.h
libschedstats_a_SOURCES += \
	parse/event_syntax.c parse/event_syntax.h parse/fields.c parse/fields.h parse/frames.c \
	parse/frames.h parse/input.c parse/input.h parse/pasted.c parse/pasted.h \
	parse/perf_features.c parse/perf_features.h parse/perf_file.c parse/perf_file.h \
	parse/perfdata.c parse/perfdata.h parse/recording.h parse/recording_meta.c \
	parse/recording_meta.h parse/recording_read.c parse/recording_write.c parse/run.c \
	parse/run.h parse/sample.c parse/sample.h parse/schedstat.c parse/schedstat.h \
	parse/snapshot.c parse/snapshot.h parse/source.c parse/source.h parse/span.c \
	parse/span.h parse/tidy.c parse/tidy.h parse/topology.c parse/topology.h
libschedstats_a_SOURCES += \
	report/analysis/account.c report/analysis/account.h report/analysis/analysis.c \
	report/analysis/analysis.h report/analysis/book_sampled.c \
	report/analysis/book_schedstat.c report/analysis/booking.h report/analysis/bursts.c \
	report/analysis/bursts.h report/analysis/columns.c report/analysis/columns.h \
	report/analysis/compare.c report/analysis/compare.h report/analysis/compare_judge.c \
	report/analysis/compare_rows.c report/analysis/compare_settings.c \
	report/analysis/digest.c report/analysis/digest.h report/analysis/expr.c \
	report/analysis/expr.h report/analysis/expr_parse.c report/analysis/findings.c \
	report/analysis/findings.h report/analysis/gauges.c report/analysis/gauges.h \
	report/analysis/interval.c report/analysis/interval.h report/analysis/intervals.c \
	report/analysis/intervals.h report/analysis/ladder.c report/analysis/ladder.h \
	report/analysis/ledger.c report/analysis/ledger.h report/analysis/level_match.c \
	report/analysis/level_match.h report/analysis/levels.c report/analysis/levels.h \
	report/analysis/metrics.c report/analysis/metrics.h report/analysis/naming.c \
	report/analysis/naming.h report/analysis/notes.c report/analysis/notes.h \
	report/analysis/pairing.c report/analysis/pairing.h report/analysis/permute.c \
	report/analysis/permute.h report/analysis/query.h report/analysis/rebuild.c \
	report/analysis/rebuild.h report/analysis/rules_balancer.c \
	report/analysis/rules_waiting.c report/analysis/scene.c report/analysis/scene.h \
	report/analysis/scope.c report/analysis/scope.h report/analysis/shape.c \
	report/analysis/shape.h report/analysis/table.c report/analysis/table.h \
	report/analysis/table_order.c report/analysis/table_tree.c report/analysis/timeline.c \
	report/analysis/timeline.h report/analysis/view.c report/analysis/view.h
libschedstats_a_SOURCES += \
	report/format/csv.c report/format/csv.h report/format/diff.h report/format/diff_data.c \
	report/format/diff_text.c report/format/grid.c report/format/grid.h \
	report/format/json.c report/format/json.h report/format/json_report.c \
	report/format/manual.c report/format/manual.h report/format/perfetto.c \
	report/format/perfetto.h report/format/printer.c report/format/printer.h \
	report/format/prometheus.c report/format/prometheus.h report/format/protobuf.c \
	report/format/protobuf.h report/format/report.c report/format/report.h \
	report/format/text.c report/format/text.h report/format/text_all.c \
	report/format/text_summary.c report/format/words.c report/format/words.h
libschedstats_a_SOURCES += \
	schedstats/capture/clocks.c schedstats/capture/clocks.h schedstats/capture/counters.c \
	schedstats/capture/counters.h schedstats/capture/event_model.c \
	schedstats/capture/event_names.c schedstats/capture/event_names.h \
	schedstats/capture/events.c schedstats/capture/events.h schedstats/capture/host.c \
	schedstats/capture/host.h schedstats/capture/host_topology.c \
	schedstats/capture/machine.c schedstats/capture/machine.h schedstats/capture/outfile.c \
	schedstats/capture/outfile.h schedstats/capture/perf_calls.c \
	schedstats/capture/perf_calls.h schedstats/capture/pmu.c schedstats/capture/pmu.h \
	schedstats/capture/recorder.c schedstats/capture/recorder.h \
	schedstats/capture/sampler.c schedstats/capture/sampler.h schedstats/capture/signals.c \
	schedstats/capture/signals.h schedstats/capture/sysctl.c schedstats/capture/sysctl.h \
	schedstats/capture/sysroot.c schedstats/capture/sysroot.h schedstats/capture/threads.c \
	schedstats/capture/threads.h schedstats/capture/witness.c schedstats/capture/witness.h \
	schedstats/capture/workload.c schedstats/capture/workload.h

# The program is built in bin/, because schedstats/ is a directory of its sources.
bin_PROGRAMS = bin/schedstats
bin_schedstats_SOURCES = \
	schedstats/cmd_diff.c schedstats/cmd_explain.c schedstats/cmd_export.c \
	schedstats/cmd_list.c schedstats/cmd_record.c schedstats/cmd_report.c \
	schedstats/cmd_topology.c schedstats/commands.h schedstats/load.c schedstats/load.h \
	schedstats/main.c schedstats/options.c schedstats/options.h schedstats/output.c \
	schedstats/output.h
bin_schedstats_LDADD = $(LDADD) $(NCURSES_LIBS)
if WITH_NCURSES
bin_schedstats_SOURCES += \
	schedstats/cmd_browse.c schedstats/cmd_top.c tui/actions.c tui/actions.h tui/browser.c \
	tui/browser.h tui/canvas.c tui/canvas.h tui/keys.c tui/pane_columns.c tui/pane_detail.c \
	tui/pane_heat.c tui/pane_help.c tui/pane_list.c tui/pane_notes.c tui/pane_time.c \
	tui/screen.c tui/sheet.c tui/sheet.h tui/terminal.c tui/terminal.h tui/tui.c tui/tui.h
else
bin_schedstats_SOURCES += schedstats/cmd_no_browser.c
endif
