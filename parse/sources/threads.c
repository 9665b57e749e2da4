#include "parse/sources/threads.h"

#include <ctype.h>
#include <inttypes.h>

#include "parse/cgroup_path.h"

#define HIGHEST_PRIORITY 99

/* In the order of enum thread_flag. */
static const char flag_letters[] = "wkre";

static void clear_readings(void *data)
{
	struct thread_readings *readings = data;

	readings->len = readings->waits.len = readings->parts.len = readings->buckets.len = 0;
	readings->ancestors.len = 0;
	readings->behind = readings->expects_waits = false;
}

static void free_readings(void *data)
{
	struct thread_readings *readings = data;

	vec_free(&readings->waits);
	vec_free(&readings->parts);
	vec_free(&readings->ancestors);
	vec_free(&readings->buckets);
	vec_free(readings);
}

static void free_choice(void *choice)
{
	free(((struct task_choice *)choice)->cgroup);
}

static const struct attachment_type in_run = ATTACHMENT_TYPE(struct task_choice, NULL, free_choice);
static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct thread_readings, clear_readings, free_readings);

const struct task_choice *run_tasks(const struct run_info *info)
{
	return attachments_peek(&info->sources, &in_run);
}

void run_set_tasks(struct run_info *info, enum task_set set, const char *cgroup)
{
	struct task_choice *choice = attachments_get(&info->sources, &in_run);

	free(choice->cgroup);
	*choice = (struct task_choice){ set, cgroup ? xstrdup(cgroup) : NULL };
}

bool run_has_threads(const struct run_info *info)
{
	return run_tasks(info)->set == TASKS_ALL || run_tasks(info)->set == TASKS_WORKLOAD;
}

bool run_has_all_tasks(const struct run_info *info)
{
	vec_for_each(note, &info->notes)
		if (streq(note->code, "tasks-hidden"))
			return false;
	return run_tasks(info)->set == TASKS_ALL;
}

const char *policy_name(enum policy policy)
{
	static const char *const names[NR_POLICIES] = {
		[POLICY_NORMAL] = "normal", [POLICY_FIFO] = "fifo", [POLICY_RR] = "rr",
		[POLICY_BATCH] = "batch",   [POLICY_IDLE] = "idle", [POLICY_DEADLINE] = "deadline",
		[POLICY_EXT] = "ext",
	};

	return policy < NR_POLICIES && names[policy] ? names[policy] : "unknown";
}

void policy_put(struct buf *out, enum policy policy, int priority)
{
	buf_puts(out, policy_name(policy));
	if (policy_has_rt_priority(policy))
		buf_printf(out, " %d", priority);
	else if (priority)
		buf_printf(out, ", nice %d", priority);
}

const struct thread_readings *sample_threads(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

struct thread_readings *sample_edit_threads(struct sample *sample)
{
	return attachments_get(&sample->sources, &in_sample);
}

void sample_set_threads_behind(struct sample *sample)
{
	sample_edit_threads(sample)->behind = true;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	const char *set = streq(type, "run") ? meta_string(line, "tasks") : NULL;

	if (set)
		run_set_tasks(in->info,
			      streq(set, "all")	       ? TASKS_ALL
			      : streq(set, "workload") ? TASKS_WORKLOAD
						       : TASKS_NONE,
			      meta_string(line, "cgroup"));
	if (streq(type, "sample") && meta_flag(line, "threads_behind"))
		sample_set_threads_behind(in->sample);
}

static void add_run_keys(const struct run_info *info, struct meta *line)
{
	const struct task_choice *choice = run_tasks(info);

	meta_add_string(line, "tasks",
			choice->set == TASKS_ALL	? "all"
			: choice->set == TASKS_WORKLOAD ? "workload"
							: "none");
	meta_add_string(line, "cgroup", choice->cgroup);
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	meta_add_flag(line, "threads_behind", sample_threads(sample)->behind);
}

static int not_a_reading(struct error *err)
{
	return error_set(err, "not a reading of a thread");
}

bool thread_take_counts(struct substr *line, struct thread_reading *thread)
{
	uint64_t n[3] = { 0 };

	thread->kind = substr_skip(line, "gone ")   ? READING_GONE
		       : substr_skip(line, "from ") ? READING_BASELINE
						    : READING_WHOLE;
	if (!substr_numbers(line, n, thread->kind == READING_WHOLE ? ARRAY_SIZE(n) : 1) ||
	    n[0] > INT32_MAX || n[1] > INT32_MAX)
		return false;
	thread->tid = (uint32_t)n[0];
	thread->pid = (uint32_t)n[1];
	thread->start_ticks = n[2];
	return thread->kind == READING_GONE ||
	       substr_numbers(line, thread->values, NR_RUNTIME_FIELDS);
}

static bool take_priority(struct substr *words, int8_t *priority)
{
	struct substr word = substr_word(words);
	const bool negative = substr_skip(&word, "-");
	uint64_t size;

	if (!substr_to_u64(word, &size) || size > HIGHEST_PRIORITY)
		return false;
	*priority = (int8_t)(negative ? -(int)size : (int)size);
	return true;
}

static bool take_scheduling(struct substr *words, struct thread_reading *thread)
{
	const struct substr state = substr_word(words);
	struct substr flags;
	uint64_t n[3];

	if (state.len != 1 || !isgraph((uint8_t)state.at[0]) ||
	    !substr_numbers(words, n, ARRAY_SIZE(n)) || n[0] >= MAX_CPUS || n[1] > INT32_MAX ||
	    n[2] > UINT8_MAX || !take_priority(words, &thread->priority))
		return false;
	thread->state = state.at[0];
	thread->cpu = (uint32_t)n[0];
	thread->threads_in_process = (uint32_t)n[1];
	thread->policy = (uint8_t)n[2];
	flags = substr_word(words);
	for (size_t i = 0; flag_letters[i]; i++)
		thread->flags |= memchr(flags.at, flag_letters[i], flags.len) ? 1U << i : 0;
	return flags.len;
}

static void copy_name(char *name, struct substr text)
{
	memcpy(name, text.at, MIN(text.len, MAX_THREAD_NAME - 1));
}

int sample_add_thread(struct sample *sample, const struct thread_reading *thread, struct error *err)
{
	struct thread_readings *readings = attachments_get(&sample->sources, &in_sample);

	if (readings->len == (size_t)2 * MAX_MEMBERS) /* one can have a line for its start too */
		return line_over_limit(err, MAX_MEMBERS, "threads");
	*vec_add(readings) = *thread;
	readings->expects_waits = true;
	return 0;
}

static int read_waits(const struct source_input *in, struct substr line, struct substr parts,
		      bool follows_thread, struct error *err)
{
	struct thread_readings *readings = attachments_get(&in->sample->sources, &in_sample);
	struct thread_waits waits = { .reading = readings->len - 1,
				      .first_part = readings->parts.len };

	if (readings->buckets.len > MAX_BUCKETS)
		return line_over_limit(err, MAX_BUCKETS, "buckets of waits");
	if (!follows_thread || !substr_numbers(&line, waits.sums, NR_WAIT_SUMS) ||
	    !substr_numbers(&line, &waits.open_ns, 1) ||
	    !histogram_parse(&waits.histogram, &readings->buckets, line))
		return error_set(err, "not the waits of a thread");
	for (; parts.len; waits.nr_parts++) {
		if (readings->parts.len >= MAX_WAIT_PARTS)
			return line_over_limit(err, MAX_WAIT_PARTS, "parts of waiting");
		if (!traced_part_parse(vec_add(&readings->parts), substr_cut(&parts, '\t')))
			return error_set(err, "not the waits of a thread");
	}
	*vec_add(&readings->waits) = waits;
	return 0;
}

static void read_ancestors(struct thread_readings *readings, struct substr words,
			   struct thread_reading *thread)
{
	uint64_t pid;

	thread->first_ancestor = (uint32_t)readings->ancestors.len;
	for (thread->nr_ancestors = 0;
	     thread->nr_ancestors < MAX_ANCESTORS && substr_numbers(&words, &pid, 1);
	     thread->nr_ancestors++)
		*vec_add(&readings->ancestors) = (uint32_t)pid;
}

/* One of the parts after the names, all of which are optional. */
static void read_detail(const struct source_input *in, struct substr part,
			struct thread_reading *thread, struct error *err)
{
	uint64_t n[2];

	if (substr_skip(&part, "ancestors ") && !thread->nr_ancestors) {
		read_ancestors(sample_edit_threads(in->sample), part, thread);
	} else if (substr_skip(&part, "autogroup ")) {
		if (substr_numbers(&part, n, 1) && take_priority(&part, &thread->autogroup.nice))
			thread->autogroup.id = (uint32_t)n[0];
	} else if (substr_skip(&part, "life ")) {
		substr_to_u64(part, &thread->life_ns);
	} else if (substr_skip(&part, "cpuset ") && substr_starts(part, "/")) {
		thread->cpuset = span_text(in->spans, part, err);
	} else if (substr_numbers(&part, n, 2)) {
		thread->runtime_ns = n[0];
		thread->period_ns = n[1];
	}
}

static int read_task(const struct source_input *in, struct substr line, struct error *err)
{
	struct thread_readings *readings = attachments_get(&in->sample->sources, &in_sample);
	const bool follows_thread = readings->expects_waits;
	struct substr words = substr_cut(&line, '\t'), cgroup;
	struct thread_reading thread = { 0 };
	uint64_t n[3] = { 0 };

	if (!run_tasks(in->info)->set) /* the header is lost */
		run_set_tasks(in->info, TASKS_ALL, NULL);
	readings->expects_waits = false;
	if (substr_skip(&words, "waits "))
		return read_waits(in, words, line, follows_thread, err);
	if (!thread_take_counts(&words, &thread))
		return not_a_reading(err);
	if (thread.kind != READING_WHOLE)
		return sample_add_thread(in->sample, &thread, err);
	if (!take_scheduling(&words, &thread))
		return not_a_reading(err);
	thread.allowed = span_from_list(in->spans, substr_word(&words), err);
	if (!thread.allowed)
		return -1;
	if (thread.state == 'R' && !substr_numbers(&words, n, ARRAY_SIZE(n)))
		return not_a_reading(err);
	thread.runnable = (struct runnable_reading){ n[0], n[1], n[2] };
	if (thread.state == 'R')
		substr_to_u64(substr_word(&words), &thread.runnable.wait_age_ns);
	cgroup = substr_cut(&line, '\t');
	thread.cgroup = cgroup.len ? span_text(in->spans, cgroup, err) : NULL;
	copy_name(thread.process, substr_cut(&line, '\t'));
	copy_name(thread.name, substr_cut(&line, '\t'));
	while (line.len)
		read_detail(in, substr_cut(&line, '\t'), &thread, err);
	return sample_add_thread(in->sample, &thread, err);
}

static void put_field(struct buf *out, const char *text)
{
	buf_putc(out, '\t');
	text_put_safe(out, text, false);
}

void thread_baseline_put(struct buf *out, uint32_t tid, const uint64_t *values)
{
	buf_printf(out, "from %" PRIu32 " ", tid);
	buf_put_numbers(out, values, NR_RUNTIME_FIELDS, '\n');
}

void thread_gone_put(struct buf *out, uint32_t tid)
{
	buf_printf(out, "gone %" PRIu32 "\n", tid);
}

static void put_details(struct buf *out, const struct thread_reading *thread,
			const struct pids *ancestors)
{
	if (thread->period_ns)
		buf_printf(out, "\t%" PRIu64 " %" PRIu64, thread->runtime_ns, thread->period_ns);
	vec_for_each(pid, ancestors) {
		buf_puts(out, pid == ancestors->at ? "\tancestors " : " ");
		buf_put_u64(out, *pid);
	}
	if (thread->autogroup.id)
		buf_printf(out, "\tautogroup %" PRIu32 " %d", thread->autogroup.id,
			   thread->autogroup.nice);
	if (thread->life_ns)
		buf_printf(out, "\tlife %" PRIu64, thread->life_ns);
	if (thread->cpuset) {
		buf_puts(out, "\tcpuset ");
		cgroup_put_recorded(out, thread->cpuset);
	}
}

void thread_reading_put(struct buf *out, const struct thread_reading *thread,
			const struct cpuset *allowed, const struct pids *ancestors)
{
	const uint64_t identity[] = { thread->tid, thread->pid, thread->start_ticks };
	const struct runnable_reading *runnable = &thread->runnable;

	buf_put_numbers(out, identity, ARRAY_SIZE(identity), ' ');
	buf_put_numbers(out, thread->values, NR_RUNTIME_FIELDS, ' ');
	buf_printf(out, "%c %" PRIu32 " %" PRIu32 " %u %d ", thread->state, thread->cpu,
		   thread->threads_in_process, thread->policy, thread->priority);
	for (size_t i = 0; flag_letters[i]; i++)
		buf_fill(out, flag_letters[i], thread->flags >> i & 1);
	buf_puts(out, thread->flags ? " " : "- ");
	cpuset_put_list(out, allowed);
	if (thread->state == 'R')
		buf_printf(out, " %" PRIu64 " %" PRIu64 " %" PRIu64, runnable->at_ns,
			   runnable->sleeps, runnable->switches);
	if (runnable->wait_age_ns)
		buf_printf(out, " %" PRIu64, runnable->wait_age_ns);
	buf_putc(out, '\t');
	cgroup_put_recorded(out, thread->cgroup ? thread->cgroup : "");
	put_field(out, thread->process);
	put_field(out, thread->name);
	put_details(out, thread, ancestors);
	buf_putc(out, '\n');
}

void thread_waits_put(struct buf *out, const struct thread_waits *waits,
		      const struct histogram *histogram, const struct traced_part *parts)
{
	buf_puts(out, "waits ");
	buf_put_numbers(out, waits->sums, NR_WAIT_SUMS, ' ');
	buf_put_numbers(out, &waits->open_ns, 1, ' ');
	histogram_put(out, histogram);
	out->len--; /* its newline */
	for (size_t i = 0; i < waits->nr_parts; i++) {
		buf_putc(out, '\t');
		traced_part_put(out, &parts[i]);
	}
	buf_putc(out, '\n');
}

void thread_keep_line(struct latest_lines *latest, struct substr line)
{
	struct substr words = line;
	const bool is_gone = substr_skip(&words, "gone ");
	uint64_t tid;

	if (!substr_numbers(&words, &tid, 1))
		return;
	/* A line in the same sample is of a new thread that has the tid. */
	if (is_gone)
		latest_lines_remove_earlier(latest, tid);
	else
		latest_lines_set(latest, tid, line);
}

/* No word but the flags can hold an 'e', which says that the thread has exited. */
static void keep_task(struct latest_lines *latest, struct substr line)
{
	struct substr rest = line, words = substr_cut(&rest, '\t');
	uint64_t tid;

	if (substr_numbers(&words, &tid, 1) && memchr(words.at, 'e', words.len))
		latest_lines_remove(latest, tid);
	else
		thread_keep_line(latest, line);
}

const struct source_parser tasks_parser = {
	.name = "tasks",
	.read_keys = read_keys,
	.read_line = read_task,
	.keep_line = keep_task,
	.add_run_keys = add_run_keys,
	.add_sample_keys = add_sample_keys,
};
