#include "report/waiting/log.h"

uint32_t wait_log_add_party(struct wait_log *log, struct logged_party party)
{
	*vec_add(&log->parties) = party;
	return (uint32_t)log->parties.len;
}

void wait_log_add_part(struct wait_log *log, struct logged_part part)
{
	const uint64_t key = (uint64_t)part.holder << 32 | (uint64_t)part.cpu << 16 | part.cause;
	const size_t found = part.victim ? 0 : map_get(&log->without_victim, key);

	if (found) {
		log->parts.at[found - 1].ns += part.ns;
		return;
	}
	*vec_add(&log->parts) = part;
	if (part.victim)
		log->parties.at[part.victim - 1].causes[part.cause] += (float)part.ns;
	else
		map_put(&log->without_victim, key, log->parts.len);
}

void wait_log_add_thread_part(struct wait_log *log, uint64_t number, struct logged_part part)
{
	if (part.ns)
		*vec_add(&log->parts) =
			(struct logged_part){ part.ns, (uint32_t)number, part.holder,
					      .cause = part.cause | PART_OF_THREAD };
}

/* A record is the number of parties, the parties, and then the parts. */
void wait_log_end(struct wait_log *log)
{
	const uint64_t count = log->parties.len;
	struct buf *record = &log->intervals.record;

	buf_add(record, &count, sizeof(count));
	buf_add(record, log->parties.at, log->parties.len * sizeof(*log->parties.at));
	buf_add(record, log->parts.at, log->parts.len * sizeof(*log->parts.at));
	interval_log_end(&log->intervals);
	log->parties.len = log->parts.len = 0;
	map_free(&log->without_victim);
}

void wait_log_free(struct wait_log *log)
{
	vec_free(&log->parties);
	vec_free(&log->parts);
	map_free(&log->without_victim);
}

struct visit {
	const struct cpuset *cpus;
	enum part_kind kind;
	wait_visitor *visit;
	void *context;
};

static enum part_kind kind_of(const struct logged_part *part)
{
	if (part->cause & PART_OF_THREAD)
		return PARTS_OF_THREADS;
	return part->cause == PART_IS_RUN ? PARTS_RAN : PARTS_WAITED;
}

static void visit_record(void *context, struct substr record, bool is_last)
{
	const struct visit *v = context;
	const uint64_t *count = (const void *)record.at;
	const struct logged_party *parties = (const void *)(count + 1);
	const struct logged_part *part = (const void *)(parties + *count);
	const bool names_victims = v->kind != PARTS_OF_THREADS;

	(void)is_last;
	for (; (const char *)part < record.at + record.len; part++)
		if (kind_of(part) == v->kind &&
		    (cpuset_empty(v->cpus) || cpuset_has(v->cpus, part->cpu)))
			v->visit(v->context,
				 &(struct wait_part){
					 names_victims && part->victim ? &parties[part->victim - 1]
								       : NULL,
					 part->holder ? &parties[part->holder - 1].party : NULL,
					 part->cpu, part->cause & ~PART_OF_THREAD, (double)part->ns,
					 part->weight_ratio, names_victims ? 0 : part->victim });
}

void wait_log_visit(const struct wait_log *log, const struct window *window,
		    const struct cpuset *cpus, enum part_kind kind, wait_visitor *visit,
		    void *context)
{
	interval_log_visit(&log->intervals, window, visit_record,
			   &(struct visit){ cpus, kind, visit, context });
}
