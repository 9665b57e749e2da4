#include "schedstats/capture/machine.h"

#include <inttypes.h>
#include <unistd.h>

#include "parse/recording/write.h"
#include "schedstats/capture/host.h"
#include "schedstats/capture/sources/source.h"

/*
 * The optional sources may take this part of an interval, together. It is counted in CPU time, as a
 * recorder that is held up must still find the task that holds it up.
 */
#define BUDGET_PARTS 20
/* If the scan before a run takes longer than this, its first counts are stale, so it is done again.
 */
#define SLOW_SCAN_NS (100 * NS_PER_MS)

/*
 * In the order that they are started and read. One of the first two finds the online CPUs for the
 * rest. schedstat forks, which is cheaper before thousands of perf events are open.
 */
/* clang-format off */
static const struct source_sampler *const samplers[] = {
	&schedstat_sampler,
	&sysfs_tree_sampler,
	&cpu_time_sampler,
	&trace_sampler,
	&events_sampler,
	&traced_tasks_sampler,
	&threads_sampler,
	&cgroups_sampler,
	&interrupts_sampler,
	&topology_sampler,
	NULL,
};
/* clang-format on */

static int find_process(struct machine *machine, uint32_t pid, struct error *err)
{
	const struct sysroot *root = &machine->sampling.root;
	/* With --sysroot, the user has the pid from that /proc. */
	const uint32_t theirs = sysroot_is_live(root) ? proc_pid_of(root, pid) : pid;
	const char *hider;

	machine->process = process_of(root, theirs);
	if (machine->process.pid)
		return 0;
	hider = proc_what_hides_tasks(root, false);
	return error_set(err, "-p %" PRIu32 ": no such process%s%s", pid, hider ? ". " : "",
			 hider ? hider : "");
}

int machine_open(struct machine *machine, const struct capture_request *request, struct error *err)
{
	struct sampling *sampling = &machine->sampling;

	*machine = (struct machine){ .sampling.request = *request };
	if (sysroot_open(&sampling->root, request->sysroot, err) < 0)
		return -1;
	sampling->budget_ns = request->interval_ns / BUDGET_PARTS;
	sampling->has_schedstat = request->schedstat == SCHEDSTAT_REQUIRED ||
				  (request->schedstat == SCHEDSTAT_IF_PRESENT &&
				   !faccessat(sampling->root.dir, "proc/schedstat", F_OK, 0));
	list_for_each(sampler, samplers) {
		void *state = xcalloc(1, MAX(sampler->state_size, 1));

		*vec_add(&machine->sources) = (struct open_source){ sampler, state };
		machine->bad_request = sampler->check && sampler->check(state, sampling, err) < 0;
		if (machine->bad_request)
			return -1;
	}
	vec_for_each(source, &machine->sources)
		if (source->sampler->open &&
		    source->sampler->open(source->state, sampling, err) < 0)
			return -1;
	if (request->pid && find_process(machine, request->pid, err) < 0)
		return -1;
	machine_begin_run(machine);
	return 0;
}

int machine_start(struct machine *machine, struct error *warning)
{
	int status = 0;

	vec_for_each(source, &machine->sources)
		if (source->sampler->start &&
		    source->sampler->start(source->state, &machine->sampling, warning) < 0)
			status = -1;
	return status;
}

void machine_describe(const struct machine *machine, struct run_info *info)
{
	info->kind = INPUT_RECORDING;
	info->id = machine->run_id;
	info->pid = machine->process.pid;
	info->interval_ns = machine->sampling.request.interval_ns;
	host_identify(&machine->sampling.root, info);
	vec_for_each(source, &machine->sources)
		if (source->sampler->describe)
			source->sampler->describe(source->state, &machine->sampling, info);
}

void machine_begin_run(struct machine *machine)
{
	machine->run_id = monotonic_ns();
	machine->sampling.number = 0;
	checkpoint_free(&machine->latest);
	machine->sampling.workload_pid = machine->process.pid;
}

/* Gives the next source that scans an equal share of the time that is left. */
static void share_time(struct sampling *sampling, uint64_t end_ns, size_t *shares)
{
	const uint64_t now = cpu_time_ns();
	const uint64_t share = minus_or_zero(end_ns, now) / MAX(*shares, 1);

	sampling->deadline = (struct cpu_deadline){ now + share };
	(*shares)--;
}

static size_t count_scanners(const struct machine *machine)
{
	size_t count = 0;

	vec_for_each(source, &machine->sources)
		count += source->sampler->scan != NULL;
	return count;
}

/* From the last source to the first, so that the threads, which need most, get what the others
 * leave. */
static void scan_sources(struct machine *machine, uint64_t end_ns, bool in_run)
{
	size_t shares = count_scanners(machine);

	for (size_t i = machine->sources.len; i--;) {
		struct open_source *source = &machine->sources.at[i];

		if (!source->sampler->scan)
			continue;
		share_time(&machine->sampling, end_ns, &shares);
		source->sampler->scan(source->state, &machine->sampling,
				      in_run ? &source->data : NULL);
	}
}

/* All this comes before the first sample's clocks, so that it takes none of the run's time. */
static void prepare_run(struct machine *machine)
{
	const uint64_t start_ns = monotonic_ns();

	vec_for_each(source, &machine->sources)
		if (source->sampler->begin_run)
			source->sampler->begin_run(source->state, &machine->sampling);
	scan_sources(machine, NO_DEADLINE, false);
	if (monotonic_ns() - start_ns > SLOW_SCAN_NS)
		scan_sources(machine, NO_DEADLINE, false);
}

/* Gives the CPU time at which the budget ends. It begins with the first source that scans. */
static int read_sources(struct machine *machine, uint64_t *end_ns, struct error *err)
{
	struct sampling *sampling = &machine->sampling;
	size_t shares = count_scanners(machine) + 1; /* one is left for scanning */

	*end_ns = 0;
	vec_for_each(source, &machine->sources) {
		if (source->sampler->scan) {
			*end_ns = *end_ns ? *end_ns : cpu_time_ns() + sampling->budget_ns;
			share_time(sampling, *end_ns, &shares);
		}
		source->data.len = 0;
		if (source->sampler->read(source->state, sampling, &source->data, err) < 0)
			return -1;
	}
	return 0;
}

int machine_sample(struct machine *machine, struct buf *out, unsigned options, struct error *err)
{
	struct sampling *sampling = &machine->sampling;
	uint64_t end_ns;

	sample_clear(&sampling->sample);
	sampling->exhaustive = !sampling->number || options & SAMPLE_LAST;
	sampling->sample.is_checkpoint = options & SAMPLE_CHECKPOINT;
	sampling->sample.follows_damage = options & SAMPLE_FOLLOWS_LOSS;
	if (!sampling->number)
		prepare_run(machine);
	if (read_sources(machine, &end_ns, err) < 0)
		return -1;
	if (sampling->number)
		scan_sources(machine, end_ns, true);
	sampling->number++;

	recording_put_sample(out, machine->run_id, &sampling->sample);
	vec_for_each(source, &machine->sources) {
		if (!source->data.len)
			continue;
		recording_put_data(out, source->sampler->parser->name,
				   substr_of_buf(&source->data));
		if (machine->keeps_latest)
			checkpoint_add_data(&machine->latest, source->sampler->parser,
					    substr_of_buf(&source->data));
	}
	if (options & SAMPLE_CHECKPOINT)
		checkpoint_put(out, &machine->latest);
	return 0;
}

void machine_close(struct machine *machine)
{
	if (!machine->sampling.root.label)
		return;
	vec_for_each(source, &machine->sources) {
		if (source->sampler->close)
			source->sampler->close(source->state);
		free(source->state);
		buf_free(&source->data);
	}
	vec_free(&machine->sources);
	checkpoint_free(&machine->latest);
	sample_free(&machine->sampling.sample);
	cpuset_free(&machine->sampling.online);
	sysroot_close(&machine->sampling.root);
	*machine = (struct machine){ 0 };
}
