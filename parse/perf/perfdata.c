#include "parse/perf/perfdata.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/perf/features.h"
#include "parse/perf/records.h"
#include "parse/schedstat/snapshot_text.h"
#include "parse/sources/schedstat.h"

/* Of 32 bits; three of 64 follow. */
#define NARROW_CPU_COUNTERS 6

/* Where one snapshot's records are. */
struct snapshot_records {
	uint64_t offset, end;	       /* of its records */
	VEC(uint8_t) domains_plus_one; /* by CPU number; 0 for a CPU that it lacks */
};

struct perfdata {
	const struct reader *reader;
	struct perf_file file;
	struct snapshot saved;
	struct topology topology;
	VEC(struct snapshot_records) snapshots;
	bool masks_in_records; /* and not in `saved` */
	struct cpuset unknown; /* CPUs whose last records do not match the saved domains */
};

/* Nothing separates the snapshots: one begins where the time changes or the CPUs start over. */
static int find_snapshots(struct perfdata *perf, struct error *err)
{
	AUTO_CURSOR struct perf_cursor in = perf_cursor_on(&perf->file, perf->file.data);
	struct perf_record record, last = { .cpu = NO_CPU };
	struct snapshot_records *records = NULL;
	int status;

	for (; (status = perf_next_record(&in, &record, err)) > 0; last = record) {
		if (record.is_domain) {
			perf->masks_in_records |= record.mask.len > 0;
			if (!records || record.cpu != last.cpu ||
			    *vec_last(&records->domains_plus_one) > MAX_DOMAINS ||
			    record.domain + 1 != (*vec_last(&records->domains_plus_one))++)
				return perf_record_damaged(&record, "is a domain out of order",
							   err);
		} else {
			if (!records || record.cpu <= last.cpu || record.jiffies != last.jiffies) {
				if (perf->snapshots.len == 2)
					return perf_record_damaged(&record,
								   "starts a third snapshot", err);
				records = vec_add(&perf->snapshots);
				records->offset = record.offset;
			}
			vec_extend(&records->domains_plus_one, record.cpu + 1);
			*vec_last(&records->domains_plus_one) = 1;
		}
		records->end = in.at;
	}
	return status;
}

/* Gives -1 for a CPU that the snapshot lacks. */
static int domains_of(const struct snapshot_records *records, uint32_t cpu)
{
	return cpu < records->domains_plus_one.len ? records->domains_plus_one.at[cpu] - 1 : -1;
}

static int by_cpu(const void *cpu, const void *saved_cpu)
{
	return COMPARE(*(const uint32_t *)cpu, ((const struct snapshot_cpu *)saved_cpu)->cpu);
}

/*
 * perf saves the domains after both snapshots. Gives NULL unless the CPU has as many as it has
 * records.
 */
static const struct snapshot_cpu *saved_cpu_of(const struct perfdata *perf,
					       const struct snapshot_records *records, uint32_t cpu)
{
	const struct snapshot *saved = &perf->saved;
	const struct snapshot_cpu *saved_cpu =
		saved->cpus.len
			? bsearch(&cpu, saved->cpus.at, saved->cpus.len, sizeof(*saved_cpu), by_cpu)
			: NULL;

	return saved_cpu && (int)saved_cpu->nr_domains == domains_of(records, cpu) ? saved_cpu
										   : NULL;
}

static int add_cpu(const struct perfdata *perf, const struct perf_record *record, struct error *err)
{
	const uint8_t *at = record->counters;
	uint64_t columns[ARRAY_SIZE(cpu_line_layout.field)];

	for (size_t i = 0; i < cpu_line_layout.columns; i++) {
		const size_t bytes = i < NARROW_CPU_COUNTERS ? 4 : 8;

		columns[i] = perf_decode(&perf->file, at, bytes);
		at += bytes;
	}
	return snapshot_add_cpu(&sample_edit_schedstat(perf->reader->sample)->snap, record->cpu,
				columns, err);
}

static int domain_in_record(const struct perfdata *perf, const struct perf_record *record,
			    struct snapshot_domain *domain, struct error *err)
{
	struct span_table *spans = perf->reader->spans;
	AUTO_CPUSET struct cpuset cpus = { 0 };

	perf_record_cpus(record, &cpus);
	domain->span = span_intern(spans, &cpus);
	domain->name = record->name.len ? span_level_name(spans, record->name, err) : NULL;
	return record->name.len && !domain->name ? -1 : 0;
}

/* `saved_cpu` is needed only for a record that has no mask. */
static int add_domain(const struct perfdata *perf, const struct perf_record *record,
		      const struct snapshot_cpu *saved_cpu, const struct line_layout *line,
		      struct error *err)
{
	struct snapshot *snap = &sample_edit_schedstat(perf->reader->sample)->snap;
	uint64_t columns[ARRAY_SIZE(line->field)];
	struct snapshot_domain domain;

	if (record->counters_size < 4 * line->columns)
		return perf_record_damaged(record, "is too short", err);
	if (!record->mask.len)
		domain = *snapshot_domain(&perf->saved, saved_cpu, record->domain);
	else if (domain_in_record(perf, record, &domain, err) < 0)
		return -1;
	for (size_t i = 0; i < line->columns; i++)
		columns[i] = perf_decode(&perf->file, record->counters + 4 * i, 4);
	return snapshot_add_domain(snap, domain, line, columns, err);
}

static int read_snapshot(struct perfdata *perf, const struct snapshot_records *records,
			 struct error *err)
{
	AUTO_CURSOR struct perf_cursor in = perf_cursor_on(
		&perf->file,
		(struct perf_section){ records->offset, records->end - records->offset });
	struct snapshot *snap = &sample_edit_schedstat(perf->reader->sample)->snap;
	const struct snapshot_cpu *saved_cpu = NULL;
	struct line_layout line = { 0 };
	struct perf_record record;
	int status;

	cpuset_clear(&perf->unknown);
	snapshot_expect(snap, &perf->saved);
	while ((status = perf_next_record(&in, &record, err)) > 0) {
		const unsigned version = record.version;

		if (!snap->layout) {
			snap->version = version;
			snap->jiffies = record.jiffies;
			snap->layout = snapshot_layout(version, perf->reader->layout, err);
			if (!snap->layout)
				return -1;
			line = domain_line_layout(snap->layout);
		}
		if (version != snap->version)
			return perf_record_damaged(
				&record, "has another schedstat version than the first", err);
		if (!record.is_domain) {
			if (add_cpu(perf, &record, err) < 0)
				return -1;
			saved_cpu = saved_cpu_of(perf, records, record.cpu);
			vec_last(&snap->cpus)->cut = !saved_cpu && !perf->masks_in_records &&
						     domains_of(records, record.cpu);
			if (vec_last(&snap->cpus)->cut)
				cpuset_add(&perf->unknown, record.cpu);
		} else if ((saved_cpu || record.mask.len) &&
			   add_domain(perf, &record, saved_cpu, &line, err) < 0) {
			return -1;
		}
	}
	return status;
}

/* With no masks for the first snapshot, a rebuild shows only in how many domains each CPU has. */
static void compare_snapshots(const struct snapshot_records *before,
			      const struct snapshot_records *after, struct schedstat_sample *sample)
{
	AUTO_CPUSET struct cpuset spanned = { 0 };
	const size_t cpus = MAX(before->domains_plus_one.len, after->domains_plus_one.len);
	bool one_partition = false, member_left = false;

	snapshot_spanned(&sample->snap, &spanned);
	vec_for_each(cpu, &sample->snap.cpus)
		one_partition |=
			cpu->nr_domains &&
			cpuset_equal(&snapshot_partition(&sample->snap, cpu)->cpus, &spanned);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		const int had = domains_of(before, cpu), has = domains_of(after, cpu);

		if (has > 0 && has != had)
			cpuset_add(&sample->evidence.recreated, cpu);
		member_left |= had > 0 && has <= 0;
	}
	if (member_left && one_partition)
		cpuset_or(&sample->evidence.recreated, &spanned);
	sample->evidence.somewhere = member_left && !one_partition;
}

static int read_file(struct perfdata *perf, const char *name, struct error *err)
{
	struct sample_sink *sink = perf->reader->sink;
	struct sample *sample = perf->reader->sample;
	struct span_table *spans = perf->reader->spans;
	struct run_info *info;

	if (find_snapshots(perf, err) < 0)
		return error_wrap(err, "%s", name);
	if (!perf->snapshots.len)
		return error_set(err,
				 "%s: a perf.data with no schedstat records of a known kind: only "
				 "'perf sched stats record' writes them",
				 name);
	if (perf->snapshots.len == 1)
		return error_set(
			err, "%s: damaged perf.data: it has only the first of its two snapshots",
			name);
	if (perf_read_domains(&perf->file, spans, &perf->saved, err) < 0 ||
	    perf_read_topology(&perf->file, spans, &perf->topology, err) < 0)
		return error_wrap(err, "%s", name);

	info = sink->begin(sink, INPUT_PERF, name, err);
	if (!info)
		return -1;
	*run_edit_topology(info) = perf->topology;
	perf->topology = (struct topology){ 0 };
	info->hostname = perf_read_string(&perf->file, PERF_HOSTNAME);
	info->kernel = perf_read_string(&perf->file, PERF_OS_RELEASE);
	info->arch = perf_read_string(&perf->file, PERF_ARCH);
	vec_for_each(records, &perf->snapshots) {
		sample_clear(sample);

		snprintf(sample->where, sizeof(sample->where), "%.200s", name);
		if (read_snapshot(perf, records, err) < 0)
			return error_wrap(err, "%s", name);
		if (records != perf->snapshots.at && !perf->masks_in_records)
			compare_snapshots(records - 1, records, sample_edit_schedstat(sample));
		if (sink->sample(sink, sample, err) < 0)
			return -1;
	}
	if (!cpuset_empty(&perf->unknown))
		notes_add(&info->notes, "truncated", &perf->unknown,
			  "had domains whose masks perf did not save, so those counters are left "
			  "out.");
	return 0;
}

int perfdata_read(struct stream *stream, const struct reader *reader, struct error *err)
{
	const off_t position = lseek(stream->fd, 0, SEEK_CUR);
	const uint64_t base = position < 0 ? 0 : (uint64_t)position - stream_peek(stream).len;
	AUTO_FD int spooled = position < 0 ? stream_spool(stream, err) : -1;
	struct perfdata perf = { .reader = reader };
	int status;

	if (position < 0 && spooled < 0)
		return -1;
	if (perf_file_open(&perf.file, position < 0 ? spooled : stream->fd, base, err) < 0)
		return error_wrap(err, "%s", stream->name);
	status = read_file(&perf, stream->name, err);

	vec_for_each(records, &perf.snapshots)
		vec_free(&records->domains_plus_one);
	vec_free(&perf.snapshots);
	snapshot_free(&perf.saved);
	topology_free(&perf.topology);
	cpuset_free(&perf.unknown);
	return status;
}
