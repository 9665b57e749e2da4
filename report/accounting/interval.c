#include "report/accounting/interval.h"

#include <inttypes.h>

/* At the lowest HZ this is 100 million a second, beyond any CPU. */
#define MOST_EVENTS_A_JIFFY 1000000

static void pair_cpus(struct interval *interval)
{
	const struct snapshot *before = interval->old, *after = interval->new;

	interval->pairs.len = 0;
	vec_reserve(&interval->pairs, before->cpus.len + after->cpus.len);
	for (size_t b = 0, a = 0; b < before->cpus.len || a < after->cpus.len;) {
		const uint32_t old = b < before->cpus.len ? before->cpus.at[b].cpu : NO_CPU;
		const uint32_t new = a < after->cpus.len ? after->cpus.at[a].cpu : NO_CPU;
		struct cpu_pair *pair = &interval->pairs.at[interval->pairs.len++];

		pair->cpu = MIN(old, new);
		pair->before = old == pair->cpu ? &before->cpus.at[b++] : NULL;
		pair->after = new == pair->cpu ? &after->cpus.at[a++] : NULL;
	}
}

uint64_t interval_cpu_gain(const struct interval *interval, const struct cpu_pair *pair,
			   enum cpu_field field)
{
	if (!pair->before || !pair->after)
		return 0;
	return counter_gain(snapshot_cpu_values(interval->old, pair->before)[field],
			    snapshot_cpu_values(interval->new, pair->after)[field]);
}

const struct field *interval_cpu_fell(const struct interval *interval, const struct cpu_pair *pair)
{
	const uint64_t *before = snapshot_cpu_values(interval->old, pair->before);
	const uint64_t *after = snapshot_cpu_values(interval->new, pair->after);

	for (size_t i = 0; i < NR_CPU_FIELDS; i++) {
		if (after[i] >= before[i])
			continue;
		if (cpu_fields[i].nanoseconds || before[i] > UINT32_MAX ||
		    counter_gain(before[i], after[i]) / MOST_EVENTS_A_JIFFY > interval->jiffies)
			return &cpu_fields[i];
	}
	return NULL;
}

static bool any_time_grew(const struct interval *interval)
{
	vec_for_each(pair, &interval->pairs)
		if (pair->before && pair->after &&
		    snapshot_cpu_values(interval->new, pair->after)[CPU_RQ_CPU_TIME] >
			    snapshot_cpu_values(interval->old, pair->before)[CPU_RQ_CPU_TIME])
			return true;
	return false;
}

static int check_format(const struct sample *before, const struct sample *after, struct error *err)
{
	const struct snapshot *old = sample_snapshot(before), *new = sample_snapshot(after);

	if (old->host != new->host && old->host &&new->host)
		return error_set(err,
				 "%s: the prefix of its lines names another host than that of %s: "
				 "read one alone with --snapshot",
				 after->where, before->where);
	if (old->lacks_timestamp != new->lacks_timestamp)
		return error_set(err,
				 "%s: only one of this snapshot and %s has a timestamp: read one "
				 "alone with --snapshot",
				 after->where, before->where);
	if (old->version != new->version)
		return error_set(err,
				 "%s: schedstat version %u, but %s has version %u: they are from "
				 "different kernels, not one boot",
				 after->where, new->version, before->where, old->version);
	if (old->cpu_extras != new->cpu_extras ||
	    (old->domains.len && new->domains.len && old->domain_extras != new->domain_extras))
		return error_set(err,
				 "%s: its lines have more or fewer fields than those of %s: they "
				 "are from different kernels, not one boot",
				 after->where, before->where);
	if (old->mask_width && new->mask_width && old->mask_width != new->mask_width)
		return error_set(err,
				 "%s: its CPU masks are not as wide as those of %s: they are from "
				 "different machines or boots",
				 after->where, before->where);
	return 0;
}

static int check_order(const struct interval *interval, bool same_boot, struct error *err)
{
	const struct sample *before = interval->before, *after = interval->after;
	/*
	 * Only a 32-bit kernel's jiffies wrap. INITIAL_JIFFIES makes them do so five minutes after
	 * boot.
	 */
	const bool time_fell =
		interval->new->jiffies < interval->old->jiffies &&
		(interval->old->jiffies > UINT32_MAX || interval->jiffies > INT32_MAX);

	if (time_fell ||
	    after->clocks.ns[CLOCK_KIND_MONOTONIC] < before->clocks.ns[CLOCK_KIND_MONOTONIC])
		return error_set(err, "%s: this snapshot is older than %s: %s", after->where,
				 before->where,
				 any_time_grew(interval)
					 ? "they are from different boots, or in the wrong order"
					 : "they are in the wrong order, or from different boots");
	if (same_boot)
		return 0;
	vec_for_each(pair, &interval->pairs) {
		const struct field *field =
			pair->before && pair->after ? interval_cpu_fell(interval, pair) : NULL;

		if (field)
			return error_set(
				err,
				"%s: %s of cpu%" PRIu32
				" is lower than in %s: the snapshots are from different boots%s",
				after->where, field->name, pair->cpu, before->where,
				interval->jiffies ? "" : ", or in the wrong order");
	}
	return 0;
}

int interval_pair(struct interval *interval, const struct sample *before,
		  const struct sample *after, bool same_boot, struct error *err)
{
	interval->before = before;
	interval->after = after;
	interval->old = sample_snapshot(before);
	interval->new = sample_snapshot(after);
	interval->jiffies = counter_gain(interval->old->jiffies, interval->new->jiffies);
	pair_cpus(interval);
	return check_format(before, after, err) < 0 ? -1 : check_order(interval, same_boot, err);
}
