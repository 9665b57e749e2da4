/*
 * Nothing is summed here. Each counter wraps or is reset by itself, which rate() handles,
 * whereas in a sum it would look like a reset of the whole and give a false spike.
 */
#include "report/format/prometheus.h"

#include <inttypes.h>

#define PREFIX "schedstats_"

static void put_escaped(struct buf *out, const char *text, bool is_label)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, false);
	vec_for_each(c, &safe) {
		buf_fill(out, '\\', *c == '\\' || (*c == '"' && is_label));
		buf_putc(out, *c);
	}
}

static void put_family(struct printer *printer, const char *name, const char *type,
		       const char *help)
{
	buf_printf(&printer->buf, "# HELP " PREFIX "%s ", name);
	put_escaped(&printer->buf, help, false);
	buf_printf(&printer->buf, "\n# TYPE " PREFIX "%s %s\n", name, type);
}

static void begin_series(struct buf *out, const char *name, uint32_t cpu)
{
	buf_puts(out, PREFIX);
	buf_puts(out, name);
	buf_puts(out, "{cpu=\"");
	buf_put_u64(out, cpu);
	buf_putc(out, '"');
}

static void put_label(struct buf *out, const char *name, const char *value)
{
	buf_printf(out, ",%s=\"", name);
	put_escaped(out, value, true);
	buf_putc(out, '"');
}

static void end_series(struct printer *printer, uint64_t value, bool nanoseconds)
{
	buf_puts(&printer->buf, "} ");
	if (nanoseconds)
		buf_printf(&printer->buf, "%" PRIu64 ".%09" PRIu64, value / NS_PER_SECOND,
			   value % NS_PER_SECOND);
	else
		buf_put_u64(&printer->buf, value);
	print_newline(printer);
}

static void put_cpu_counter(struct printer *printer, const struct view *view, size_t index,
			    const struct field *field)
{
	const struct snapshot *snap = sample_snapshot(&view->account->latest);
	AUTO_FREE char *name =
		xasprintf("%s%s_total", field->name, field->nanoseconds ? "_seconds" : "");

	put_family(printer, name, "counter", field->help);
	vec_for_each(cpu, &snap->cpus) {
		if (!view_selects_cpu(view, cpu->cpu))
			continue;
		begin_series(&printer->buf, name, cpu->cpu);
		end_series(printer, snapshot_cpu_values(snap, cpu)[index], field->nanoseconds);
	}
}

/* With an index of SIZE_MAX, each series is 1 and has the domain's span as a label. */
static void put_domain_series(struct printer *printer, const struct view *view, const char *name,
			      size_t index, const char *idle_type)
{
	const struct account *account = view->account;
	const struct snapshot *snap = sample_snapshot(&account->latest);
	struct buf *out = &printer->buf;

	vec_for_each(cpu, &snap->cpus) {
		for (uint32_t i = 0; i < cpu->nr_domains && view_selects_cpu(view, cpu->cpu); i++) {
			const struct cpu_domain *domain =
				hierarchy_domain(&account->hierarchy, cpu->cpu, i);
			const struct level *level = &account->levels.at[domain->level];

			if (!view_shows_level(view, domain->level))
				continue;
			begin_series(out, name, cpu->cpu);
			put_label(out, "level", level->name);
			if (idle_type)
				put_label(out, "idle_type", idle_type);
			if (index == SIZE_MAX) {
				put_label(out, "name_source", name_origin_names[level->origin]);
				buf_puts(out, ",span=\"");
				cpuset_put_list(out, &domain->span->cpus);
				buf_putc(out, '"');
			}
			end_series(printer,
				   index == SIZE_MAX ? 1
						     : snapshot_domain_value(snap, cpu, i, index),
				   false);
		}
	}
}

static void put_domain_counter(struct printer *printer, const struct view *view, size_t index,
			       const struct field *field)
{
	AUTO_FREE char *name = xasprintf("%s_total", field->name);

	put_family(printer, name, "counter", field->help);
	put_domain_series(printer, view, name, index, NULL);
}

/* The three blocks of a field are one family, told apart by a label. */
static void put_balancer_counter(struct printer *printer, const struct view *view,
				 enum lb_field index)
{
	const struct field *field = &domain_fields[index];
	AUTO_FREE char *name = xasprintf("%s_total", strstr(field->name, "lb_"));

	if (!field_in_layout(field, view->account->layout))
		return;
	put_family(printer, name, "counter",
		   index == LB_COUNT ? "Attempts to pull tasks." : field->help);
	for (size_t type = 0; type < NR_IDLE_TYPES; type++)
		put_domain_series(printer, view, name, DOMAIN_LB(type, index),
				  idle_type_names[type]);
}

static void put_extras(struct printer *printer, const struct view *view, const char *line,
		       size_t first, size_t count,
		       void (*put)(struct printer *, const struct view *, size_t,
				   const struct field *))
{
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *name = xasprintf("%s_extra%zu", line, i + 1);

		put(printer, view, first + i,
		    &(struct field){ name,
				     .help = "A counter that this kernel adds to its lines." });
	}
}

void print_prometheus(struct printer *printer, const struct view *view)
{
	const struct account *account = view->account;
	const enum tristate counting = sample_schedstat(&account->latest)->enabled;
	/* A frozen counter has a rate of zero, which would read as a quiet balancer. */
	const bool frozen = counting == STATE_OFF ||
			    (counting == STATE_UNKNOWN && account->counting == COUNTING_OFF);

	put_family(printer, "info", "gauge", "The schedstat version and the kernel.");
	buf_printf(&printer->buf, PREFIX "info{version=\"%u\"", account->version);
	if (account->info->kernel)
		put_label(&printer->buf, "kernel", account->info->kernel);
	end_series(printer, 1, false);
	if (counting != STATE_UNKNOWN || frozen) {
		put_family(printer, "enabled", "gauge",
			   "kernel.sched_schedstats. While it is 0, the counters that it stops are "
			   "left out.");
		buf_printf(&printer->buf, PREFIX "enabled %d\n", !frozen);
	}

	for (size_t i = 0; i < (frozen ? NR_RUNTIME_FIELDS : NR_CPU_FIELDS); i++)
		put_cpu_counter(printer, view, i, &cpu_fields[i]);
	if (!frozen)
		put_extras(printer, view, "cpu", NR_CPU_FIELDS, account->cpu_extras,
			   put_cpu_counter);
	if (!sample_snapshot(&account->latest)->domains.len)
		return;
	put_family(printer, "domain_info", "gauge", "The span of each CPU's domain at each level.");
	put_domain_series(printer, view, "domain_info", SIZE_MAX, NULL);
	if (frozen)
		return;
	for (enum lb_field i = 0; i < NR_LB_FIELDS; i++)
		put_balancer_counter(printer, view, i);
	for (size_t i = DOMAIN_ALB_COUNT; i < NR_DOMAIN_FIELDS; i++)
		put_domain_counter(printer, view, i, &domain_fields[i]);
	put_extras(printer, view, "domain", NR_DOMAIN_FIELDS, account->domain_extras,
		   put_domain_counter);
}
