AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) $(CJSON_CFLAGS) $(TRE_CFLAGS) $(ZSTD_CFLAGS) $(NCURSES_CFLAGS)
# Structures are often started with their first few members, and the rest left zero on purpose.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -ftree-vectorize $(WERROR)
ARFLAGS = cr
LDADD = libschedstats.a $(CJSON_LIBS) $(TRE_LIBS) $(ZSTD_LIBS)

# All but the commands and the browser, so that the tests can link it too.
noinst_LIBRARIES = libschedstats.a
libschedstats_a_SOURCES =
nodist_libschedstats_a_SOURCES =

# The program is built in bin/, because schedstats/ is a directory of its sources.
bin_PROGRAMS = bin/schedstats
bin_schedstats_SOURCES =
bin_schedstats_LDADD = $(LDADD) $(NCURSES_LIBS)

include lib/Makemodule.am
include parse/Makemodule.am
include parse/arguments/Makemodule.am
include parse/score/Makemodule.am
include parse/pasted/Makemodule.am
include parse/perf/Makemodule.am
include parse/recording/Makemodule.am
include parse/schedstat/Makemodule.am
include parse/sources/Makemodule.am
include report/Makemodule.am
include report/accounting/Makemodule.am
include report/compare/Makemodule.am
include report/findings/Makemodule.am
include report/findings/remedies/Makemodule.am
include report/findings/rules/Makemodule.am
include report/format/Makemodule.am
include report/format/comparison/Makemodule.am
include report/format/export/Makemodule.am
include report/format/html/Makemodule.am
include report/format/json/Makemodule.am
include report/format/text/Makemodule.am
include report/metrics/Makemodule.am
include report/sources/Makemodule.am
include report/sources/schedstat/Makemodule.am
include report/sources/threads/Makemodule.am
include report/sources/trace/Makemodule.am
include report/tables/Makemodule.am
include report/tables/rows/Makemodule.am
include report/topology/Makemodule.am
include report/waiting/Makemodule.am
include schedstats/Makemodule.am
include schedstats/capture/Makemodule.am
include schedstats/capture/pmu/Makemodule.am
include schedstats/capture/sources/Makemodule.am
include schedstats/capture/trace/Makemodule.am
include tui/Makemodule.am
include tui/panes/Makemodule.am

# The program as one file. Its own objects come first, and so replace those of libschedstats.a.
EXTRA_PROGRAMS = static/schedstats
EXTRA_LIBRARIES = libstatic.a
libstatic_a_SOURCES = parse/stream.c schedstats/capture/pmu/event_model.c \
	schedstats/capture/trace/libbpf.c
nodist_libstatic_a_SOURCES = terminfo.c
libstatic_a_CPPFLAGS = $(AM_CPPFLAGS) -DSTATIC_PROGRAM
static_schedstats_SOURCES = $(bin_schedstats_SOURCES)
static_schedstats_LDFLAGS = -static -s -Lcjson -Wl,--trace
static_schedstats_LDADD = $(libstatic_a_OBJECTS) libschedstats.a -lcjson -ltre -lncursesw \
	-ltinfo -lpfm -lbpf -lelf -lz -lzstd
static_schedstats_DEPENDENCIES = $(libstatic_a_OBJECTS) libschedstats.a cjson/libcjson.a
static_schedstats_LINK = $(CC) $(CFLAGS) $(static_schedstats_LDFLAGS) $(LDFLAGS) -o $@ >static.trace
cjson/libcjson.a:
	$(AM_V_GEN)CC='$(CC)' $(srcdir)/build-aux/static cjson cjson
terminfo.c:
	$(AM_V_GEN)for name in xterm screen; do \
		entry=`infocmp -0 -q -Q2 -x $$name-256color | grep '^b64:'` || exit; \
		echo "const char terminfo_$$name[] = \"$$entry\";"; \
	done >$@.tmp && mv $@.tmp $@
static/LICENCES: static/schedstats
	$(AM_V_GEN)$(srcdir)/build-aux/static licences static.trace >$@.tmp && mv $@.tmp $@

dist_man_MANS = man/schedstats.1 man/schedstats.data.5
dist_doc_DATA = README.md CHANGELOG.md CONTRIBUTING.md
guidesdir = $(docdir)/docs
dist_guides_DATA = docs/architecture.md docs/are-my-isolated-cpus-quiet.md \
	docs/did-my-patch-help.md docs/performance.md docs/what-happened-last-night.md \
	docs/what-limit-does-my-container-need.md \
	docs/why-did-the-balancer-not-move-it.md \
	docs/why-is-its-tail-slow.md docs/why-is-my-service-waiting.md
referencedir = $(guidesdir)/reference
dist_reference_DATA = docs/reference/browser.md docs/reference/decisions.md \
	docs/reference/diff.md docs/reference/events.md \
	docs/reference/export.md docs/reference/findings.md docs/reference/fleet.md \
	docs/reference/input.md \
	docs/reference/json.md docs/reference/remedies.md docs/reference/report.md docs/reference/sharing.md \
	docs/reference/scores.md docs/reference/tasks.md docs/reference/tracing.md docs/reference/waiting.md
examplesdir = $(docdir)/examples
dist_examples_DATA = contrib/prometheus/schedstats.alerts.yml contrib/prometheus/schedstats.rules.yml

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
	tests/unit/test_open_wait tests/unit/test_rebuild tests/unit/test_services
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
tests_unit_test_services_LDADD = $(UNIT_LDADD)
if HAVE_CMOCKA
check_LIBRARIES = tests/unit/libunit.a
check_PROGRAMS = $(UNIT_TESTS)
else
check-local:
	@echo 'The unit tests need cmocka: install it and configure again.' >&2; false
endif

CLI_TESTS = \
	tests/cli/test_accounting.py \
	tests/cli/test_bad_lines.py \
	tests/cli/test_bench.py \
	tests/cli/test_browser.py \
	tests/cli/test_browser_tasks.py \
	tests/cli/test_budgets.py \
	tests/cli/test_captures.py \
	tests/cli/test_catalogue.py \
	tests/cli/test_cgroup_names.py \
	tests/cli/test_copies.py \
	tests/cli/test_decisions.py \
	tests/cli/test_diff.py \
	tests/cli/test_docs.py \
	tests/cli/test_events.py \
	tests/cli/test_findings.py \
	tests/cli/test_flight_recorder.py \
	tests/cli/test_formats.py \
	tests/cli/test_input.py \
	tests/cli/test_intervals.py \
	tests/cli/test_layout.py \
	tests/cli/test_limits.py \
	tests/cli/test_long_runs.py \
	tests/cli/test_machines.py \
	tests/cli/test_options.py \
	tests/cli/test_output.py \
	tests/cli/test_pastes.py \
	tests/cli/test_pictures.py \
	tests/cli/test_pooling.py \
	tests/cli/test_privacy.py \
	tests/cli/test_ranges.py \
	tests/cli/test_read_ahead.py \
	tests/cli/test_record.py \
	tests/cli/test_remedies.py \
	tests/cli/test_sampling.py \
	tests/cli/test_scores.py \
	tests/cli/test_services.py \
	tests/cli/test_settings.py \
	tests/cli/test_tasks.py \
	tests/cli/test_thresholds.py \
	tests/cli/test_trace.py \
	tests/cli/test_verdict.py \
	tests/cli/test_waiting.py
TESTS = $(CLI_TESTS) $(check_PROGRAMS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 $(srcdir)/tests/cli/run.py
TEST_SETTINGS = SCHEDSTATS=$(abs_builddir)/bin/schedstats FIXTURES=$(abs_srcdir)/fixtures \
	LOAD=$(abs_builddir)/tests/guest/load WITH_NCURSES=$(with_ncurses) WITH_BPF=$(with_bpf) \
	PYTHONDONTWRITEBYTECODE=1
AM_TESTS_ENVIRONMENT = export $(TEST_SETTINGS);

EXTRA_PROGRAMS += tests/guest/contain tests/guest/load $(FUZZERS)
tests_guest_contain_LDFLAGS = -static
tests_guest_contain_LDADD =
tests_guest_load_LDADD = -lpthread
# The NAMEs of tests/guest/test_NAME.py. The long ones are early, so that two cores finish together.
if WITH_BPF
GUEST_TESTS = native trace guest decisions hosts causes static remedies cgroup_changes systemd fleet
else
GUEST_TESTS = guest
endif
check-guest: bin/schedstats tests/guest/load
	for name in $(GUEST_TESTS); do \
		test $$name != static || $(MAKE) $(AM_MAKEFLAGS) static/LICENCES tests/guest/contain || exit; \
		$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_$$name.py || exit; \
	done
check-verifiers: bin/schedstats tests/guest/load
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/guest/test_verifiers.py
check-page: bin/schedstats
	$(TEST_SETTINGS) python3 $(srcdir)/tests/cli/run.py $(srcdir)/tests/page/test_page.py
exam: bin/schedstats
	$(TEST_SETTINGS) python3 $(srcdir)/tests/guest/test_exam.py
	$(TEST_SETTINGS) python3 $(srcdir)/tests/guest/exam.py exam-recordings
remedy-exam: bin/schedstats tests/guest/load
	rm -rf remedy-recordings
	$(TEST_SETTINGS) python3 $(srcdir)/tests/guest/remedy_exam.py remedy-recordings
planted: bin/schedstats tests/guest/load
	rm -rf planted-recordings
	$(TEST_SETTINGS) python3 $(srcdir)/tests/guest/planted.py planted-recordings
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

bench: bin/schedstats static/schedstats
	$(srcdir)/tests/bench/bench.py bin/schedstats bench-data

clean-local:
	rm -rf cjson tests/fuzz/corpus tests/fuzz/log bench-data exam-recordings planted-recordings \
		remedy-recordings

.PHONY: bench check-arm64 check-guest check-page check-verifiers completions exam fuzz planted \
	remedy-exam
CLEANFILES = page_css.c page_js.c trace.bpf.o trace_object.c domains.bpf.o domains_object.c \
	terminfo.c static.trace static/LICENCES $(EXTRA_PROGRAMS) $(unit_DATA)
EXTRA_DIST = $(bpf_files) $(unit_templates) LICENSE bootstrap build-aux/completions.py \
	build-aux/embed build-aux/install-packages build-aux/static debian docs/reference/browser.png \
	docs/reference/page.png fixtures report/format/html/page.css report/format/html/page.js \
	tests/cli/alerts.yml tests/cli/golden tests/fuzz/run tests/guest/fetch tests/guest/run tests/guest/run-arm64 \
	tests/guest/with-pauses \
	tests/bench/big-machine tests/bench/churn $(srcdir)/tests/bench/*.c $(srcdir)/tests/guest/*.c \
	$(srcdir)/tests/*/*.py $(srcdir)/tests/*/*.sh
