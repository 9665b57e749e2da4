#include "schedstats/prometheus_watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/fd.h"
#include "report/format/export/prometheus.h"

#define REWRITE_NS (15 * NS_PER_SECOND)
/* An analysis keeps the name of every cgroup that it has seen. It begins anew after so many. */
#define MOST_NEW_NAME_BYTES (2 * MIB)
/* node_exporter is another user, and the file has no name that /sys/fs/cgroup does not show. */
#define NEW_FILE_MODE 0644
#define FILE_START "# HELP schedstats_recorder_info "

static bool is_same_file(int one, int other)
{
	struct stat first, second;

	return fstat(one, &first) == 0 && fstat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A wrong name must not replace a recording, or the metrics of another program or recorder. */
static int check_old_file(const struct prometheus_watcher *watcher, struct error *err)
{
	const char *path = watcher->path;
	char start[sizeof(FILE_START)] = "";
	struct stat status;
	AUTO_FD int fd = -1;

	if (streq(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return error_set(err, "%s is not a regular file", path);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return 0;
	if (read(fd, start, strlen(FILE_START)) > 0 && !streq(start, FILE_START))
		return error_set(err, "%s was not written by --prometheus, and would be lost",
				 path);
	if (!is_same_file(fd, watcher->lock) && flock(fd, LOCK_SH | LOCK_NB) < 0 &&
	    errno == EWOULDBLOCK)
		return error_set(err, "%s: another recorder is writing it", path);
	return 0;
}

static int replace_file(struct prometheus_watcher *watcher, struct substr text, struct error *err)
{
	struct outfile file = { 0 };
	struct error late;
	bool written = check_old_file(watcher, err) == 0 &&
		       outfile_open(&file, watcher->path, OUTFILE_PUBLISH, err) == 0;

	if (written && !file.path.exists)
		fchmod(file.fd, NEW_FILE_MODE);
	written =
		written && outfile_write(&file, text, err) == 0 && outfile_commit(&file, err) == 0;
	/* The file was locked as it was opened. */
	if (written) {
		fd_close(&watcher->lock);
		watcher->lock = fcntl(file.fd, F_DUPFD_CLOEXEC, 0);
	}
	return outfile_close(&file, written ? err : &late) == 0 && written ? 0 : -1;
}

static void warn(const struct run_writer *writer, const struct error *trouble)
{
	AUTO_FREE char *message =
		xasprintf("--prometheus: %s; recording goes on, and tries again", trouble->text);

	writer->warn(message);
}

static void rewrite(struct prometheus_watcher *watcher, const struct run_writer *writer)
{
	AUTO_PRINTER struct printer printer = { 0 };
	struct error err;
	bool fails;

	print_service_totals(&printer, &watcher->totals);
	fails = replace_file(watcher, substr_of_buf(&printer.buf), &err) < 0;
	if (fails && !watcher->is_stale)
		warn(writer, &err);
	if (!fails && watcher->is_stale)
		writer->warn("--prometheus: the file is being written again");
	watcher->is_stale = fails;
}

/* What the analysis keeps of that time is dropped, so that memory stays flat. */
static void add_to_totals(struct prometheus_watcher *watcher)
{
	struct account *account = &watcher->running.collector.current->account;

	service_totals_add(
		&watcher->totals, account,
		&(struct window){ &account->ledger, &watcher->mark, &account->ledger.cells });
	cells_copy(&watcher->mark, &account->ledger.cells);
	account_forget(account, &watcher->mark);
}

static int begin_analysis(struct prometheus_watcher *watcher, const struct run_writer *writer,
			  struct error *err)
{
	if (running_analysis_begin(&watcher->running, writer, err) < 0)
		return -1;
	cells_copy(&watcher->mark, &watcher->running.collector.current->account.ledger.cells);
	watcher->first_name_bytes = watcher->running.loader.spans.bytes;
	return 0;
}

static int analyse(struct prometheus_watcher *watcher, const struct run_writer *writer,
		   bool is_last, struct error *err)
{
	const struct sampling *sampling = &writer->machine->sampling;
	const uint64_t now_ns = sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];
	/* The nearest sample will do. */
	const uint64_t early_ns = MIN(sampling->request.interval_ns, REWRITE_NS) / 2;
	const bool is_due = is_last || now_ns + early_ns >= watcher->due_ns;
	const bool restarts = sampling->sample.is_checkpoint &&
			      watcher->running.loader.spans.bytes >
				      watcher->first_name_bytes + MOST_NEW_NAME_BYTES;

	if (!watcher->running.decoder)
		return writer->samples == 1 || sampling->sample.is_checkpoint
			       ? begin_analysis(watcher, writer, err)
			       : 0;
	if (running_analysis_add(&watcher->running, writer, err) < 0)
		return -1;
	if (is_due || restarts)
		add_to_totals(watcher);
	if (is_due) {
		rewrite(watcher, writer);
		watcher->due_ns = now_ns + REWRITE_NS;
	}
	return restarts ? begin_analysis(watcher, writer, err) : 0;
}

/* The recording matters more, so no failure here ends it. */
static int take_sample(struct watcher *base, const struct run_writer *writer, bool is_last,
		       struct notes *notes, struct error *err)
{
	struct prometheus_watcher *watcher = (struct prometheus_watcher *)base;

	(void)notes;
	if (analyse(watcher, writer, is_last, err) < 0) {
		warn(writer, err);
		watcher->is_stale = true;
		running_analysis_end(&watcher->running);
	}
	return 0;
}

static int check_path(const struct prometheus_watcher *watcher, const char *recording,
		      struct error *err)
{
	const char *path = watcher->path;
	AUTO_OUT_PATH struct out_path own = { 0 };
	AUTO_OUT_PATH struct out_path other = { 0 };
	struct error ignored;

	if (check_old_file(watcher, err) < 0 || out_path_open(&own, path, err) < 0)
		return -1;
	if (out_path_open(&other, recording, &ignored) == 0 && streq(own.base, other.base) &&
	    is_same_file(own.dir, other.dir))
		return error_set(err, "%s is the recording", path);
	return faccessat(own.dir, ".", W_OK, AT_EACCESS) < 0 ? error_errno(err, "%s", path) : 0;
}

int prometheus_watcher_open(struct prometheus_watcher *watcher, const struct options *options,
			    struct error *err)
{
	*watcher = (struct prometheus_watcher){ { take_sample },
						options->prometheus,
						{ { options }, .logs_each_thread = true },
						.lock = -1 };
	if (watcher->path &&
	    check_path(watcher, options->output ? options->output : DEFAULT_FILE, err) < 0)
		return error_wrap(err, "--prometheus");
	return 0;
}

void prometheus_watcher_close(struct prometheus_watcher *watcher)
{
	running_analysis_end(&watcher->running);
	fd_close(&watcher->lock);
	vec_free(&watcher->mark);
	service_totals_free(&watcher->totals);
}
