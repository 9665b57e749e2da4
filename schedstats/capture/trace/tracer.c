#include "schedstats/capture/trace/tracer.h"

#ifdef HAVE_BPF

#include <errno.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/clock.h"
#include "parse/run.h"
#include "schedstats/capture/trace/programs.h"

#define RING_BYTES_A_CPU (UINT32_C(256) << 10)
#define LEAST_RING_BYTES (UINT32_C(4) << 20)
#define MOST_RING_BYTES (UINT32_C(128) << 20)
#define THROTTLED_QUEUES_A_CPU 256
#define SETTLE_SECONDS 1
#define DYING_PATIENCE_NS (100 * NS_PER_MS)
/* So that a search for an idle CPU costs at most a few percent of the wait. */
#define WASTED_NS_A_CPU 2500
#define MOST_CPUS_SEARCHED 64

/* trace.bpf.o, which the build puts in a file of its own. */
extern const unsigned char trace_object[];
extern const size_t trace_object_size;

static int refusal(const struct sysroot *root, struct error *err, const char *what)
{
	const int error = errno;
	struct utsname names;
	const bool is_old =
		uname(&names) == 0 && kernel_version(names.release) < KERNEL_VERSION(5, 18);

	if (sysroot_has_lockdown(root, "confidentiality"))
		return error_set(err, "--trace reads kernel memory, and this kernel is locked down "
				      "against that: it has lockdown=confidentiality");
	if (error == EPERM && geteuid())
		return error_set(err, "--trace needs root, or CAP_BPF and CAP_PERFMON");
	/* Before Linux 5.11, RLIMIT_MEMLOCK gives EPERM too. */
	if (error == EPERM && is_old)
		return error_set(err,
				 "--trace needs Linux 5.18 or later, and this is %s. With "
				 "backports, it needs CAP_BPF and CAP_PERFMON",
				 names.release);
	if (error == EPERM)
		return error_set(err,
				 "--trace needs CAP_BPF and CAP_PERFMON outside any user "
				 "namespace, and this root lacks them, or the kernel is "
				 "locked down: run it on the host, or in a privileged container");
	if (is_old)
		return error_set(err, "--trace needs Linux 5.18 or later, and this is %s",
				 names.release);
	return error_set(err,
			 "--trace needs a kernel that is not locked down, with CONFIG_BPF_EVENTS, "
			 "CONFIG_SCHED_INFO and CONFIG_FAIR_GROUP_SCHED. Cannot %s: %s. %s",
			 what, strerror(error), libbpf_first_warning());
}

static struct bpf_map *find_map(const struct tracer *tracer, const char *name)
{
	return libbpf.bpf_object__find_map_by_name(tracer->object, name);
}

static int load_object(struct tracer *tracer, uint32_t probes)
{
	uint32_t ring_bytes = LEAST_RING_BYTES;

	while (ring_bytes < MOST_RING_BYTES && ring_bytes / RING_BYTES_A_CPU < tracer->nr_cpus)
		ring_bytes *= 2;
	libbpf.bpf_object__close(tracer->object);
	libbpf_forget_warning();
	tracer->object = libbpf.bpf_object__open_mem(trace_object, trace_object_size, NULL);
	if (!tracer->object)
		return -1;
	tracer->probes = programs_choose(tracer->object, probes);
	libbpf.bpf_map__set_max_entries(find_map(tracer, "cpus"), tracer->nr_cpus);
	libbpf.bpf_map__set_max_entries(find_map(tracer, "decisions"),
					tracer->wanted_probes & DECISION_PROBES ? tracer->nr_cpus
										: 1);
	libbpf.bpf_map__set_max_entries(find_map(tracer, "records"), ring_bytes);
	libbpf.bpf_map__set_max_entries(find_map(tracer, "throttled"),
					tracer->nr_cpus * THROTTLED_QUEUES_A_CPU);
	return libbpf.bpf_object__load(tracer->object);
}

static int load(struct tracer *tracer, const struct sysroot *root, struct error *err)
{
	/* A kernel may allow tracepoints but no probe of a function, or refuse one of ours. */
	static const uint32_t choices[] = { DECISION_PROBES | PROBE_TIMING,
					    ~(uint32_t)PROBE_PLACEMENTS,
					    PROBE_PLACEMENTS | PROBE_TIMING, PROBE_TIMING, 0 };
	uint32_t tried = UINT32_MAX;
	const int cpus = libbpf.libbpf_num_possible_cpus();

	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return error_set(err, "--trace needs /sys/kernel/btf/vmlinux: boot a kernel with "
				      "CONFIG_DEBUG_INFO_BTF");
	tracer->nr_cpus = (uint32_t)MIN(MAX(cpus, 1), MASK_WORDS * 64);
	array_for_each(choice, choices) {
		const uint32_t probes = *choice & tracer->wanted_probes;

		if (probes != tried && load_object(tracer, probes) == 0)
			return 0;
		tried = probes;
	}
	return refusal(root, err, "load its programs");
}

/* A child must not keep the map alive. */
static void *map_memory(const struct tracer *tracer, const char *name, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    libbpf.bpf_map__fd(find_map(tracer, name)), 0);

	return memory == MAP_FAILED || madvise(memory, size, MADV_DONTFORK) < 0 ? NULL : memory;
}

static int take_record(void *context, void *record, size_t size)
{
	struct tracer *tracer = context;

	if (*(const __u32 *)record == RECORD_WAIT)
		*vec_add(&tracer->waits) = *(const struct wait_record *)record;
	else
		buf_add(&tracer->task_records, record, size);
	return 0;
}

static int attach(struct tracer *tracer, enum stage stage)
{
	programs_for_each(program)
	{
		struct bpf_link *link;

		if (program->stage != stage || program_fd(tracer->object, program) < 0)
			continue;
		link = libbpf.bpf_program__attach(program_code(tracer->object, program));
		if (!link)
			return -1;
		*vec_add(&tracer->links) = link;
	}
	return 0;
}

static int run_scan(struct tracer *tracer, enum scan scan)
{
	tracer->control->scan = scan;
	return libbpf_run_iterator(tracer->links.at[0], &tracer->task_records);
}

static void attach_probes(struct tracer *tracer)
{
	error_format(&tracer->why_not, "this kernel does not allow it");
	if (tracer->probes && tracer->control->has_hog) {
		error_format(&tracer->why_not,
			     "a real-time task holds a CPU, which would block attaching it");
		tracer->probes = 0;
	}
	if (tracer->probes)
		tracer->probes = function_probes_attach(&tracer->held, tracer->object,
							tracer->probes, &tracer->why_not);
	if (tracer->probes & PROBE_PLACEMENTS && attach(tracer, STAGE_PLACEMENTS) < 0)
		tracer->probes &= ~(uint32_t)PROBE_PLACEMENTS;
	if (tracer->probes & PROBE_REFUSALS && !tracer->control->has_llc_preference)
		tracer->probes |= PROBE_LLC;
	tracer->control->probes = tracer->probes;
}

static int64_t clock_offset_ns(const char *offsets, const char *clock)
{
	const char *line = offsets ? strstr(offsets, clock) : NULL;
	char *rest;
	int64_t seconds;

	if (!line)
		return 0;
	seconds = strtoll(line + strlen(clock), &rest, 10);
	return seconds * (int64_t)NS_PER_SECOND + strtoll(rest, NULL, 10);
}

static void configure(struct tracer *tracer, const struct sysroot *root, uint32_t workload_pid)
{
	AUTO_BUF struct buf text = { 0 };
	const char *offsets = sysroot_read(root, &text, "proc/self/timens_offsets");
	struct utsname names;

	tracer->monotonic_offset_ns = clock_offset_ns(offsets, "monotonic");
	tracer->boottime_offset_ns = clock_offset_ns(offsets, "boottime");
	cgroup_mounts_find(&tracer->mounts, root);
	cgroup_ids_open(&tracer->cgroups, root, tracer->mounts.cpu);
	cgroup_ids_open(&tracer->units, root,
			tracer->mounts.units_are_v2 ? tracer->mounts.units : NULL);
	*tracer->control = (struct control){
		.nr_cpus = tracer->nr_cpus,
		.workload_pid = workload_pid,
		.may_allocate =
			uname(&names) == 0 && kernel_version(names.release) >= KERNEL_VERSION(6, 4),
		.cgroup_v1 = tracer->mounts.is_v1,
		.least_wasted_ns =
			(uint64_t)WASTED_NS_A_CPU * MIN(tracer->nr_cpus, MOST_CPUS_SEARCHED),
	};
}

/* A CPU that has neither a running task nor a switch is idle. Within a PID namespace, we may not
 * see its task. */
static void note_idle_cpus(struct tracer *tracer)
{
	for (uint32_t cpu = 0; cpu < tracer->nr_cpus && !tracer->control->pid_level; cpu++)
		__sync_val_compare_and_swap(&tracer->cpus[cpu].idle_since, IDLE_UNKNOWN,
					    IDLE_FROM_START);
}

/*
 * A function's second program replaces the trampoline of its first. The kernel frees that after RCU
 * grace periods that interrupt every busy CPU, which must be over before the run begins.
 */
static void spare_isolated_cpus(const struct tracer *tracer, const struct sysroot *root)
{
	static const char *const lists[] = { CPU_DIR "/isolated", CPU_DIR "/nohz_full",
					     "sys/fs/cgroup/cpuset.cpus.isolated" };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	bool has_any = false;

	array_for_each(list, lists)
		has_any |= sysroot_cpus(root, &cpus, "%s", *list) && !cpuset_empty(&cpus);
	if (has_any && tracer->probes)
		sleep(SETTLE_SECONDS);
}

int tracer_open(struct tracer *tracer, const struct sysroot *root, uint32_t workload_pid,
		uint32_t probes, struct error *err)
{
	tracer->wanted_probes = probes;
	if (libbpf_load(err) < 0 || load(tracer, root, err) < 0)
		return -1;
	tracer->control = map_memory(tracer, "control", sizeof(*tracer->control));
	tracer->cpus = map_memory(tracer, "cpus", tracer->nr_cpus * sizeof(*tracer->cpus));
	if (probes & DECISION_PROBES)
		tracer->decisions = map_memory(tracer, "decisions",
					       tracer->nr_cpus * sizeof(*tracer->decisions));
	tracer->ring = libbpf.ring_buffer__new(libbpf.bpf_map__fd(find_map(tracer, "records")),
					       take_record, tracer, NULL);
	if (!tracer->control || !tracer->cpus || !tracer->ring ||
	    (probes & DECISION_PROBES && !tracer->decisions))
		return refusal(root, err, "map its memory");
	configure(tracer, root, workload_pid);
	if (attach(tracer, STAGE_TASKS) < 0 || run_scan(tracer, SCAN_FOLLOW) < 0 ||
	    attach(tracer, STAGE_SWITCHES) < 0 || run_scan(tracer, SCAN_ATTACH) < 0)
		return refusal(root, err, "attach its programs");
	note_idle_cpus(tracer);
	attach_probes(tracer);
	spare_isolated_cpus(tracer, root);
	return 0;
}

void tracer_close(struct tracer *tracer)
{
	vec_for_each(link, &tracer->links)
		libbpf.bpf_link__destroy(*link);
	function_probes_detach(&tracer->held);
	if (tracer->control)
		munmap(tracer->control, sizeof(*tracer->control));
	if (tracer->cpus)
		munmap(tracer->cpus, tracer->nr_cpus * sizeof(*tracer->cpus));
	if (tracer->decisions)
		munmap(tracer->decisions, tracer->nr_cpus * sizeof(*tracer->decisions));
	if (tracer->ring)
		libbpf.ring_buffer__free(tracer->ring);
	if (tracer->object)
		libbpf.bpf_object__close(tracer->object);
	cgroup_ids_close(&tracer->cgroups);
	cgroup_ids_close(&tracer->units);
	cgroup_mounts_free(&tracer->mounts);
	vec_free(&tracer->links);
	vec_free(&tracer->waits);
	vec_free(&tracer->tasks);
	buf_free(&tracer->task_records);
	map_free(&tracer->holders.by_hash);
}

static void await_dying(const struct tracer *tracer)
{
	const uint64_t deadline_ns = monotonic_ns() + DYING_PATIENCE_NS;

	while ((int32_t)__atomic_load_n(&tracer->control->dying, __ATOMIC_RELAXED) > 0 &&
	       monotonic_ns() < deadline_ns)
		nanosleep(&(struct timespec){ .tv_nsec = NS_PER_MS / 10 }, NULL);
}

static int earliest_first(const void *left, const void *right)
{
	const struct task_record *const *a = left, *const *b = right;

	return (*a)->at_ns != (*b)->at_ns ? COMPARE((*a)->at_ns, (*b)->at_ns) : COMPARE(*a, *b);
}

/* The hooks' records and the scan's come by different ways, and one tid can have several. */
static void order_tasks(struct tracer *tracer)
{
	for (size_t offset = 0; offset < tracer->task_records.len;) {
		const struct task_record *record = (const void *)(tracer->task_records.at + offset);

		*vec_add(&tracer->tasks) = record;
		offset += offsetof(struct task_record, words) + record->nr_words * sizeof(__u64);
	}
	vec_sort(&tracer->tasks, earliest_first);
}

int tracer_collect(struct tracer *tracer, enum scan scan, bool is_last, struct error *err)
{
	tracer->task_records.len = tracer->tasks.len = tracer->waits.len = 0;
	tracer->cgroups.may_list = tracer->units.may_list = true;
	if (is_last)
		await_dying(tracer);
	if (scan == SCAN_RUN_START) {
		libbpf.ring_buffer__consume(tracer->ring);
		tracer->task_records.len = 0;
		tracer->control->run_start_ns =
			monotonic_ns() - (uint64_t)tracer->monotonic_offset_ns;
	}
	if (run_scan(tracer, scan) < 0)
		return error_errno(err, "--trace cannot scan the tasks");
	libbpf.ring_buffer__consume(tracer->ring);
	order_tasks(tracer);
	return 0;
}

void tracer_add_misses(const struct tracer *tracer, uint64_t *lost)
{
	programs_for_each(program)
	{
		const int fd = program_fd(tracer->object, program);
		struct bpf_prog_info info = { 0 };
		__u32 size = sizeof(info);

		if (fd >= 0 && program->loss != LOST_NOTHING &&
		    libbpf.bpf_obj_get_info_by_fd(fd, &info, &size) == 0)
			lost[program->loss] += info.recursion_misses;
	}
}

#else

int tracer_open(struct tracer *tracer, const struct sysroot *root, uint32_t workload_pid,
		uint32_t probes, struct error *err)
{
	(void)tracer, (void)root, (void)workload_pid, (void)probes;
	return error_set(err, "--trace is not in this build: install clang and libbpf's headers, "
			      "and configure without --without-bpf");
}

void tracer_close(struct tracer *tracer)
{
	(void)tracer;
}

int tracer_collect(struct tracer *tracer, enum scan scan, bool is_last, struct error *err)
{
	(void)scan, (void)is_last;
	return tracer_open(tracer, NULL, 0, 0, err);
}

void tracer_add_misses(const struct tracer *tracer, uint64_t *lost)
{
	(void)tracer, (void)lost;
}

#endif
