/* With --trace: each CPU's waits, the worst of them, the migrations, and the time spent balancing.
 */
#include "schedstats/capture/sources/source.h"
#include <inttypes.h>

#include "parse/sources/trace.h"
#include "schedstats/capture/process.h"
#include "schedstats/capture/trace/decision_lines.h"

/* Beside the machine's longest waits, each CPU's longest is kept if it is this long. */
#define LEAST_OF_A_CPU_NS NS_PER_MS

/* A CPU's counters at the last sample, and its open waits at this one. */
struct cpu_state {
	uint64_t cause_ns[NR_USERS][NR_CAUSES];
	uint32_t buckets[NR_BUCKETS];
	struct balance_time balance[BALANCE_LEVELS];
	struct histogram open;
};

struct state {
	struct tracer tracer;
	VEC(struct cpu_state) cpus;
	struct last_decisions decisions;
	uint64_t lost[NR_LOSSES], unnamed_refusals;
	struct histogram waits;
};

static void gather_open_waits(struct state *state)
{
	vec_for_each(task, &state->tracer.tasks) {
		const struct task_record *record = *task;

		if (record->open_ns && record->cpu < state->cpus.len)
			histogram_add(&state->cpus.at[record->cpu].open,
				      &(struct bucket_count){ bucket_of(record->open_ns), 1 }, 1,
				      record->open_ns);
	}
}

/* Gives the waiting of all causes, the unknown too. */
static uint64_t read_causes(struct cpu_causes *causes, struct cpu_state *cpu,
			    const struct cpu_trace *now)
{
	uint64_t all_ns = 0;

	for (enum user user = 0; user < NR_USERS; user++)
		for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
			const uint64_t ns =
				GAIN(cpu->cause_ns[user][cause], now->cause_ns[user][cause]);

			all_ns += ns;
			if (cause != CAUSE_UNKNOWN)
				causes->ns[cause] += ns;
		}
	return all_ns;
}

static void put_waits(struct state *state, uint32_t number, struct buf *out)
{
	struct cpu_trace *now = &state->tracer.cpus[number];
	struct cpu_state *cpu = &state->cpus.at[number];
	struct cpu_causes causes = { number };
	const uint64_t all_ns = read_causes(&causes, cpu, now),
		       throttled_ns = causes.ns[CAUSE_QUOTA];

	state->waits.len = 0;
	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		const uint32_t count = GAIN(cpu->buckets[bucket], now->buckets[bucket]);

		if (count)
			*vec_add(&state->waits) = (struct bucket_count){ bucket, count };
	}
	state->waits.max = __atomic_exchange_n(&now->max_ns, 0, __ATOMIC_RELAXED);
	if (state->waits.len || state->waits.max || all_ns) {
		buf_printf(out, "cpu %" PRIu32 " %" PRIu64 " %" PRIu64 " ", number,
			   all_ns - throttled_ns, throttled_ns);
		histogram_put(out, &state->waits);
	}
	if (all_ns)
		cpu_causes_put(out, &causes);
	if (cpu->open.len) {
		buf_printf(out, "open %" PRIu32 " ", number);
		histogram_put(out, &cpu->open);
	}
	histogram_free(&cpu->open);
}

static void put_pairs(struct cpu_trace *cpu, struct buf *out)
{
	array_for_each(slot, cpu->pairs) {
		const uint64_t word = *slot ? __atomic_exchange_n(slot, 0, __ATOMIC_RELAXED) : 0,
			       count = word & PAIR_COUNT_MAX;
		const uint64_t numbers[] = { PAIR_FROM(word), PAIR_TO(word),
					     PAIR_KIND(word) == PAIR_WASTED ? count << WASTED_SHIFT
									    : count };

		if (!word)
			continue;
		buf_puts(out, PAIR_KIND(word) < NR_MOVE_CAUSES ? move_cause_names[PAIR_KIND(word)]
							       : "wasted");
		buf_putc(out, ' ');
		buf_put_numbers(out, numbers, ARRAY_SIZE(numbers), '\n');
	}
}

static void put_balancing(struct state *state, uint32_t number, struct buf *out)
{
	for (size_t level = 0; level < BALANCE_LEVELS; level++) {
		const struct balance_time *now = &state->tracer.cpus[number].balance[level];
		struct balance_time *last = &state->cpus.at[number].balance[level];
		uint64_t numbers[2 + 2 * NR_BALANCE_TYPES] = { number, now->weight }, any = 0;

		for (size_t type = 0; type < NR_BALANCE_TYPES; type++) {
			any |= numbers[2 + type] = GAIN(last->ns[type], now->ns[type]);
			any |= numbers[2 + NR_BALANCE_TYPES + type] =
				GAIN(last->calls[type], now->calls[type]);
		}
		if (any) {
			buf_puts(out, "balancing ");
			buf_put_numbers(out, numbers, ARRAY_SIZE(numbers), '\n');
		}
	}
}

static void put_losses(struct state *state, struct buf *out)
{
	uint64_t lost[NR_LOSSES] = { [LOST_REFUSED] = state->unnamed_refusals };

	tracer_add_misses(&state->tracer, lost);
	for (enum loss loss = 0; loss < NR_LOSSES; loss++) {
		for (uint32_t cpu = 0; cpu < state->tracer.nr_cpus; cpu++)
			lost[loss] += state->tracer.cpus[cpu].lost[loss];
		if (lost[loss] > state->lost[loss])
			buf_printf(out, "lost %s %" PRIu64 "\n", loss_names[loss],
				   lost[loss] - state->lost[loss]);
		state->lost[loss] = lost[loss];
	}
}

static int longest_first(const void *left, const void *right)
{
	return COMPARE(((const struct wait_record *)right)->wait_ns,
		       ((const struct wait_record *)left)->wait_ns);
}

static int most_first(const void *left, const void *right)
{
	return COMPARE(((const struct ran_instead_slot *)right)->ns,
		       ((const struct ran_instead_slot *)left)->ns);
}

static void put_wait(struct tracer *tracer, struct wait_record *record, struct buf *out)
{
	struct long_wait wait = {
		record->tid,
		record->pid,
		record->cpu,
		record->idle_cpu,
		record->number,
		record->start_ns + (uint64_t)tracer->monotonic_offset_ns,
		record->wait_ns,
		MIN(record->throttled_ns, record->wait_ns),
		MIN(record->budget_ns, record->wait_ns),
		tracer_cgroup_path(tracer, record->cgroup),
		record->is_open,
	};

	copy_comm(wait.name, record->comm);
	qsort(record->ran_instead, RAN_INSTEAD_SLOTS, sizeof(*record->ran_instead), most_first);
	for (;
	     wait.nr_ran_instead < MOST_RAN_INSTEAD && record->ran_instead[wait.nr_ran_instead].ns;
	     wait.nr_ran_instead++) {
		const struct ran_instead_slot *slot = &record->ran_instead[wait.nr_ran_instead];

		wait.ran_instead[wait.nr_ran_instead] = (struct ran_instead){ slot->ns, slot->tid };
		copy_comm(wait.ran_instead[wait.nr_ran_instead].name, slot->comm);
	}
	long_wait_put(out, &wait);
}

static void put_worst_waits(struct tracer *tracer, struct buf *out)
{
	AUTO_CPUSET struct cpuset seen = { 0 };
	size_t of_workload = 0;

	vec_sort(&tracer->waits, longest_first);
	vec_for_each(record, &tracer->waits) {
		of_workload += record->in_workload;
		if (record - tracer->waits.at < LONGEST_KEPT ||
		    (record->in_workload && of_workload <= LONGEST_KEPT) ||
		    (record->wait_ns >= LEAST_OF_A_CPU_NS && !cpuset_has(&seen, record->cpu)))
			put_wait(tracer, record, out);
		cpuset_add(&seen, record->cpu);
	}
}

/* At each sample, since a restarted unit has a new id. */
static void find_workload(struct tracer *tracer, const struct sampling *sampling)
{
	const char *path = sampling->workload_cgroup;
	const uint64_t id = cgroup_inode(tracer->cgroups.mount, &sampling->root, path);

	tracer->control->workload_cgroup = (struct cgroup_numbers){
		id, id ? 0 : cgroup_inode(tracer->units.mount, &sampling->root, path)
	};
}

static int read_source(void *data, struct sampling *sampling, struct buf *out, struct error *err)
{
	struct state *state = data;
	struct tracer *tracer = &state->tracer;

	if (!sampling->tracer)
		return 0;
	/* First, so that these counts end close to those of /proc/schedstat. */
	if (tracer->probes & DECISION_PROBES)
		state->unnamed_refusals += put_decisions(&state->decisions, tracer, out);
	if (tracer->probes & PROBE_PLACEMENTS && sampling->new_hierarchy)
		share_caches(tracer, &sampling->root, &sampling->online);
	tracer->control->children_are_workload =
		sampling->request.has_command && !sampling->request.pid;
	if (sampling->workload_cgroup)
		find_workload(tracer, sampling);
	if (tracer_collect(tracer, sampling->number ? SCAN_SAMPLE : SCAN_RUN_START,
			   sampling->number && sampling->exhaustive, err) < 0)
		return -1;
	gather_open_waits(state);
	for (uint32_t cpu = 0; cpu < tracer->nr_cpus; cpu++) {
		tracer->cpus[cpu].new_interval = true;
		tracer->cpus[cpu].offline = !cpuset_has(&sampling->online, cpu);
		put_waits(state, cpu, out);
		put_pairs(&tracer->cpus[cpu], out);
		if (tracer->probes & PROBE_TIMING)
			put_balancing(state, cpu, out);
	}
	if (sampling->request.decisions)
		put_tunables_now(&sampling->root, out);
	put_losses(state, out);
	put_worst_waits(tracer, out);
	/* What came before a run's first sample is no part of it. */
	out->len = sampling->number ? out->len : 0;
	holder_numbers_begin(&tracer->holders, out);
	sample_set_traced(&sampling->sample, tracer->probes, true);
	sample_edit_trace(&sampling->sample)->wants_decisions = sampling->request.decisions;
	return 0;
}

static int check(void *data, struct sampling *sampling, struct error *err)
{
	(void)data;
	if (sampling->request.trace && !sysroot_is_live(&sampling->root))
		return error_set(err, "--trace is of this machine, so it cannot go with --sysroot");
	return 0;
}

static uint32_t wanted_probes(const struct sampling *sampling)
{
	if (!sampling->request.decisions)
		return PROBE_TIMING;
	return PROBE_TIMING | (sampling->has_schedstat ? DECISION_PROBES : PROBE_PLACEMENTS);
}

static int open_source(void *data, struct sampling *sampling, struct error *err)
{
	struct state *state = data;

	if (!sampling->request.trace)
		return 0;
	sampling->tracer = &state->tracer;
	if (tracer_open(&state->tracer, &sampling->root, sampling->request.pid,
			wanted_probes(sampling), err) < 0)
		return -1;
	vec_extend(&state->cpus, state->tracer.nr_cpus);
	return 0;
}

static void describe(const void *data, const struct sampling *sampling, struct run_info *info)
{
	const struct tracer *tracer = &((const struct state *)data)->tracer;

	if (sampling->tracer && !(tracer->probes & PROBE_TIMING))
		notes_add(&info->notes, "balancing-untimed", NULL,
			  "The trace has no probe of the balancer, and so no balance_ns: %s.",
			  tracer->why_not.text);
	if (sampling->request.decisions)
		note_missing_probes(tracer, &info->notes);
}

static void close_source(void *data)
{
	struct state *state = data;

	tracer_close(&state->tracer);
	vec_free(&state->cpus);
	vec_free(&state->decisions);
	histogram_free(&state->waits);
}

const struct source_sampler trace_sampler = {
	.parser = &trace_parser,
	.state_size = sizeof(struct state),
	.check = check,
	.open = open_source,
	.describe = describe,
	.read = read_source,
	.close = close_source,
};
