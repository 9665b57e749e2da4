#include "report/format/export/service_series.h"

#include <stdio.h>

static void begin_counter(struct series_sink *sink, const char *name, bool nanoseconds,
			  const char *help)
{
	sink->begin_family(sink,
			   &(struct series_family){ name, help, SERIES_COUNTER, nanoseconds });
}

/* Kubernetes' service discovery gives each target a label "service", which would replace ours. */
static size_t label_service(struct series_label *labels, const struct service *service)
{
	labels[0] =
		(struct series_label){ "cgroup", service->name ? service->name : OTHER_SERVICES };
	labels[1] = (struct series_label){ "uid", service->pod_uid };
	return service->pod_uid ? 2 : 1;
}

/* The last is `other`. Gives NULL after it. */
static const struct service *service_at(const struct service_totals *totals, size_t i)
{
	if (i < totals->services.len)
		return &totals->services.at[i];
	return i == totals->services.len ? &totals->other : NULL;
}

static void list_waiting(const struct service_totals *totals, struct series_sink *sink)
{
	const struct service *service;
	struct series_label labels[3];

	begin_counter(sink, "service_wait", true,
		      "Time that the service's threads were runnable and not running, by cause.");
	for (size_t i = 0; (service = service_at(totals, i)); i++) {
		const size_t count = label_service(labels, service);

		for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
			labels[count] = (struct series_label){ "cause", wait_cause_names[cause] };
			sink->add(sink, labels, count + 1, service->sums[SERVICE_CAUSES + cause]);
		}
	}
}

static uint64_t ran_ns(const struct service *service)
{
	return service->sums[SERVICE_RAN_NS];
}

static uint64_t caused_ns(const struct service *service)
{
	return service->sums[SERVICE_CAUSED_NS];
}

static uint64_t missed_ns(const struct service *service)
{
	return service->missed_ns;
}

static void list_times(const struct service_totals *totals, struct series_sink *sink,
		       const char *name, uint64_t (*ns_of)(const struct service *service),
		       const char *help)
{
	const struct service *service;
	struct series_label labels[2];

	begin_counter(sink, name, true, help);
	for (size_t i = 0; (service = service_at(totals, i)); i++)
		sink->add(sink, labels, label_service(labels, service), ns_of(service));
}

static void list_histograms(const struct service_totals *totals, struct series_sink *sink)
{
	const struct service *service;
	struct series_label labels[3];

	sink->begin_family(sink, &(struct series_family){
					 "service_wait_length",
					 "The lengths of the service's waits that have ended.",
					 SERIES_HISTOGRAM, true });
	for (size_t i = 0; (service = service_at(totals, i)); i++) {
		const size_t count = label_service(labels, service);
		uint64_t waits = 0;
		char limit[32];

		for (size_t n = 0; n <= NR_WAIT_LIMITS; n++) {
			snprintf(limit, sizeof(limit), "%.9f",
				 (double)WAIT_LIMIT_NS(n) / NS_PER_SECOND);
			labels[count] =
				(struct series_label){ "le", n < NR_WAIT_LIMITS ? limit : "+Inf" };
			waits += service->sums[SERVICE_WAITS + n];
			sink->add_part(sink, HISTOGRAM_BUCKET, labels, count + 1, waits);
		}
		sink->add_part(sink, HISTOGRAM_SUM, labels, count, service_wait_ns(service));
		sink->add_part(sink, HISTOGRAM_COUNT, labels, count, waits);
	}
}

static void list_levels(const struct service_totals *totals, struct series_sink *sink)
{
	/* clang-format off */
	static const struct {
		const char *name, *help;
		size_t field, idle_types;
	} families[] = {
		{ "level_lb_count", "Attempts to pull tasks.", LB_COUNT, NR_IDLE_TYPES },
		{ "level_lb_balanced", "Attempts that found nothing to do.", LB_BALANCED, NR_IDLE_TYPES },
		{ "level_lb_failed", "Attempts that found an imbalance, and moved nothing.", LB_FAILED, NR_IDLE_TYPES },
		{ "level_lb_gained", "Tasks pulled.", LB_GAINED, NR_IDLE_TYPES },
		{ "level_alb_pushed", "Running tasks that were moved by force.", DOMAIN_ALB_PUSHED, 1 },
		{ "level_ttwu_wake_remote", "Wake-ups whose CPU is first reached at this level.", DOMAIN_TTWU_WAKE_REMOTE, 1 },
	};
	/* clang-format on */

	array_for_each(family, families) {
		begin_counter(sink, family->name, false, family->help);
		vec_for_each(level, &totals->levels)
			for (size_t type = 0; level->is_counted && type < family->idle_types;
			     type++)
				sink->add(sink,
					  (struct series_label[]){
						  { "level", level->name },
						  { "idle_type", idle_type_names[type] } },
					  family->idle_types > 1 ? 2 : 1,
					  level->sums[DOMAIN_LB(type, family->field)]);
	}
	begin_counter(sink, "level_incomplete", true,
		      "Time in which the level's counters missed something: a rebuild, or the "
		      "sysctl was off.");
	vec_for_each(level, &totals->levels)
		sink->add(sink, &(struct series_label){ "level", level->name }, 1,
			  level->incomplete_ns);
}

static void list_host(const struct service_totals *totals, struct series_sink *sink)
{
	sink->begin_family(sink,
			   &(struct series_family){
				   "recorder_info",
				   "Whether the causes are measured by a trace, or inferred." });
	sink->add(sink, &(struct series_label){ "basis", basis_names[totals->basis] }, 1, 1);
	sink->begin_family(sink, &(struct series_family){
					 "recorder_last_sample_timestamp",
					 "When the latest sample in these counters was taken.",
					 SERIES_GAUGE, true });
	sink->add(sink, NULL, 0, totals->wall_ns);
	begin_counter(sink, "recorder_elapsed", true, "Time that these counters cover.");
	sink->add(sink, NULL, 0, totals->elapsed_ns);
	begin_counter(sink, "recorder_incomplete", true,
		      "Time in which threads were hidden, lost or read late, so that the services' "
		      "waiting may be too low, or have the wrong cause.");
	sink->add(sink, NULL, 0, totals->incomplete_ns);
	begin_counter(sink, "host_wait", true,
		      "Time that any task was runnable and not running, by cause.");
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++)
		sink->add(sink, &(struct series_label){ "cause", wait_cause_names[cause] }, 1,
			  totals->causes[cause]);
}

void service_series_list(const struct service_totals *totals, struct series_sink *sink)
{
	list_host(totals, sink);
	list_waiting(totals, sink);
	list_times(totals, sink, "service_run", ran_ns,
		   "Time that the service's recorded threads ran.");
	list_times(totals, sink, "service_caused_wait", caused_ns,
		   "Time that other services waited while this one had their CPU.");
	if (totals->is_traced)
		list_histograms(totals, sink);
	else
		list_times(totals, sink, "service_missed_run", missed_ns,
			   "A lower bound of the time that the service ran in threads too brief to "
			   "be sampled.");
	if (totals->levels.len)
		list_levels(totals, sink);
}
