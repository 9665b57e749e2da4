/*
 * Nothing is summed here. Each counter wraps or is reset by itself, which a monitoring system
 * handles. In a sum, that would look like a reset of the whole and give a false spike.
 */
#include "report/sources/schedstat/series.h"

#include <stdio.h>

#define EXTRA_HELP "A counter that this kernel adds to its lines."

struct lister {
	const struct selection *selection;
	const struct snapshot *snap;
	struct series_sink *sink;
};

struct number_text {
	char text[16];
};

static struct number_text text_of(unsigned number)
{
	struct number_text digits;

	snprintf(digits.text, sizeof(digits.text), "%u", number);
	return digits;
}

static bool is_selected(const struct lister *lister, uint32_t cpu)
{
	return cpuset_empty(lister->selection->filter) ||
	       cpuset_has(lister->selection->filter, cpu);
}

static void begin_counter(const struct lister *lister, const char *name, const char *help,
			  bool nanoseconds)
{
	lister->sink->begin_family(
		lister->sink, &(struct series_family){ name, help, SERIES_COUNTER, nanoseconds });
}

static void begin_gauge(const struct lister *lister, const char *name, const char *help)
{
	lister->sink->begin_family(lister->sink, &(struct series_family){ name, help });
}

static void list_cpus(const struct lister *lister, size_t field)
{
	vec_for_each(cpu, &lister->snap->cpus) {
		const struct number_text number = text_of(cpu->cpu);

		if (is_selected(lister, cpu->cpu))
			lister->sink->add(lister->sink,
					  &(struct series_label){ "cpu", number.text }, 1,
					  snapshot_cpu_values(lister->snap, cpu)[field]);
	}
}

#define DOMAIN_INFO SIZE_MAX

/* `field` may be DOMAIN_INFO, for a series of 1 whose labels describe the domain. */
static void list_domain(const struct lister *lister, const struct snapshot_cpu *cpu, uint32_t index,
			size_t field, const char *idle_type)
{
	const struct account *account = lister->selection->account;
	const struct cpu_domain *domain = hierarchy_domain(&account->hierarchy, cpu->cpu, index);
	const struct level *level = &account->levels.at[domain->level];
	const struct number_text number = text_of(cpu->cpu);
	struct series_label labels[4] = { { "cpu", number.text },
					  { "level", level->name },
					  { "idle_type", idle_type } };
	AUTO_BUF struct buf span = { 0 };

	if (lister->selection->level != ALL_LEVELS && lister->selection->level != domain->level)
		return;
	if (field != DOMAIN_INFO) {
		lister->sink->add(lister->sink, labels, idle_type ? 3 : 2,
				  snapshot_domain_value(lister->snap, cpu, index, field));
		return;
	}
	cpuset_put_list(&span, &domain->span->cpus);
	labels[2] = (struct series_label){ "name_source", name_origin_names[level->origin] };
	labels[3] = (struct series_label){ "span", buf_str(&span) };
	lister->sink->add(lister->sink, labels, ARRAY_SIZE(labels), 1);
}

static void list_domains(const struct lister *lister, size_t field, const char *idle_type)
{
	vec_for_each(cpu, &lister->snap->cpus)
		for (uint32_t i = 0; i < cpu->nr_counted && is_selected(lister, cpu->cpu); i++)
			list_domain(lister, cpu, i, field, idle_type);
}

static void list_cpu_counters(const struct lister *lister, bool stopped)
{
	for (size_t i = 0; i < (stopped ? NR_RUNTIME_FIELDS : NR_CPU_FIELDS); i++) {
		begin_counter(lister, cpu_fields[i].name, cpu_fields[i].help,
			      cpu_fields[i].nanoseconds);
		list_cpus(lister, i);
	}
	for (size_t i = 0; !stopped && i < lister->snap->cpu_extras; i++) {
		AUTO_FREE char *name = xasprintf("cpu_extra%zu", i + 1);

		begin_counter(lister, name, EXTRA_HELP, false);
		list_cpus(lister, NR_CPU_FIELDS + i);
	}
}

static void list_domain_counters(const struct lister *lister)
{
	/* A balancer field is one family, with a label for the idle type. */
	for (enum lb_field i = 0; i < NR_LB_FIELDS; i++) {
		const struct field *field = &domain_fields[i];

		if (!field_in_layout(field, lister->snap->layout))
			continue;
		begin_counter(lister, strstr(field->name, "lb_"),
			      i == LB_COUNT ? "Attempts to pull tasks." : field->help, false);
		for (size_t type = 0; type < NR_IDLE_TYPES; type++)
			list_domains(lister, DOMAIN_LB(type, i), idle_type_names[type]);
	}
	for (size_t i = DOMAIN_ALB_COUNT; i < NR_DOMAIN_FIELDS; i++) {
		begin_counter(lister, domain_fields[i].name, domain_fields[i].help, false);
		list_domains(lister, i, NULL);
	}
	for (size_t i = 0; i < lister->snap->domain_extras; i++) {
		AUTO_FREE char *name = xasprintf("domain_extra%zu", i + 1);

		begin_counter(lister, name, EXTRA_HELP, false);
		list_domains(lister, NR_DOMAIN_FIELDS + i, NULL);
	}
}

void schedstat_list_series(const struct selection *selection, struct series_sink *sink)
{
	const struct account *account = selection->account;
	const struct schedstat_sample *latest = sample_schedstat(&account->previous);
	const struct lister lister = { selection, &latest->snap, sink };
	const struct number_text version = text_of(latest->snap.version);
	const struct series_label info[] = { { "version", version.text },
					     { "kernel", account->info->kernel } };
	/* A stopped counter has a rate of zero, which would look like a quiet balancer. */
	const bool stopped = latest->enabled == STATE_OFF ||
			     (latest->enabled == STATE_UNKNOWN &&
			      schedstat_state(account)->counting == COUNTING_OFF);

	begin_gauge(&lister, "info", "The schedstat version and the kernel.");
	sink->add(sink, info, account->info->kernel ? 2 : 1, 1);
	if (latest->enabled != STATE_UNKNOWN || stopped) {
		begin_gauge(&lister, "enabled",
			    "kernel.sched_schedstats. While it is 0, the counters that it stops "
			    "are left out.");
		sink->add(sink, NULL, 0, !stopped);
	}
	list_cpu_counters(&lister, stopped);
	if (!latest->snap.domains.len)
		return;
	begin_gauge(&lister, "domain_info", "The span of each CPU's domain at each level.");
	list_domains(&lister, DOMAIN_INFO, NULL);
	if (!stopped)
		list_domain_counters(&lister);
}
