#include "parse/sources/holders.h"

#include <inttypes.h>

#include "parse/cgroup_path.h"
#include "parse/recording/limits.h"

#define HIGHEST_PRIORITY 99

const char *const wait_cause_names[NR_CAUSES] = { "quota",     "budget",    "interrupt",
						  "own",       "real-time", "kernel",
						  "neighbour", "idle",	    "unknown" };

static void take_name(char *name, struct substr *rest)
{
	const struct substr text = substr_cut(rest, '\t');

	memcpy(name, text.at, MIN(text.len, COMM_SIZE - 1));
}

uint32_t holder_parse(struct holder *holder, struct substr line, struct span_table *spans)
{
	struct substr words = substr_cut(&line, '\t'), priority, flags;
	const struct substr cgroup = substr_cut(&line, '\t');
	struct error ignored;
	uint64_t n[4], size;
	bool negative;

	if (!substr_numbers(&words, n, ARRAY_SIZE(n)) || n[0] > MAX_MEMBERS || n[1] > INT32_MAX ||
	    n[2] > INT32_MAX || n[3] > UINT8_MAX)
		return NO_HOLDER;
	priority = substr_word(&words);
	negative = substr_skip(&priority, "-");
	flags = substr_word(&words);
	if (!substr_to_u64(priority, &size) || size > HIGHEST_PRIORITY || !flags.len)
		return NO_HOLDER;
	*holder = (struct holder){
		.pid = (uint32_t)n[1],
		.tid = (uint32_t)n[2],
		.cgroup = cgroup.len ? span_text(spans, cgroup, &ignored) : NULL,
		.policy = (uint8_t)n[3],
		.priority = (int8_t)(negative ? -(int)size : (int)size),
		.in_workload = memchr(flags.at, 'w', flags.len),
		.of_kernel = memchr(flags.at, 'k', flags.len),
		.is_recorder = memchr(flags.at, 'r', flags.len),
	};
	take_name(holder->process, &line);
	take_name(holder->name, &line);
	return (uint32_t)n[0];
}

void holder_put(struct buf *out, uint32_t number, const struct holder *holder)
{
	buf_printf(out, "holder %" PRIu32 " %" PRIu32 " %" PRIu32 " %u %d ", number, holder->pid,
		   holder->tid, holder->policy, holder->priority);
	buf_fill(out, 'w', holder->in_workload);
	buf_fill(out, 'k', holder->of_kernel);
	buf_fill(out, 'r', holder->is_recorder);
	buf_fill(out, '-', !holder->in_workload && !holder->of_kernel && !holder->is_recorder);
	buf_putc(out, '\t');
	cgroup_put_recorded(out, holder->cgroup ? holder->cgroup : "");
	buf_putc(out, '\t');
	text_put_safe(out, holder->process, false);
	buf_putc(out, '\t');
	text_put_safe(out, holder->name, false);
	buf_putc(out, '\n');
}

/* A cause that a later release adds is unknown to this one. */
bool traced_part_parse(struct traced_part *part, struct substr words)
{
	const struct substr name = substr_word(&words);
	uint8_t cause = 0;
	uint64_t n[3];

	while (cause < CAUSE_UNKNOWN && !substr_is(name, wait_cause_names[cause]))
		cause++;
	if (!substr_numbers(&words, n, ARRAY_SIZE(n)) || n[0] >= MAX_CPUS || n[1] > MAX_MEMBERS)
		return false;
	*part = (struct traced_part){ n[2], (uint32_t)n[1], (uint16_t)n[0], cause };
	return true;
}

void traced_part_put(struct buf *out, const struct traced_part *part)
{
	const uint64_t numbers[] = { part->cpu, part->holder };

	buf_puts(out, wait_cause_names[part->cause]);
	buf_putc(out, ' ');
	buf_put_numbers(out, numbers, ARRAY_SIZE(numbers), ' ');
	buf_put_u64(out, part->ns);
}
