/* The tree of the cgroups that were in use, the busiest first. With --all, the idle ones too. */
#include "report/sources/cgroups.h"
#include "lib/clock.h"
#include "parse/cgroup_path.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"
#include "report/tables/table.h"
#include "report/waiting/waiting.h"

/* The sums over a cgroup's threads follow its own counters. */
#define NR_COUNTERS (NR_CGROUP_FIELDS + NR_THREAD_COUNTERS)
#define OWN_COUNTERS ((1 << NR_CGROUP_FIELDS) - 1)
#define THREAD_COUNTERS ((1 << NR_COUNTERS) - 1 - OWN_COUNTERS)
#define UNTRACED_COUNTERS (((1 << THREAD_WAITS) - 1) << NR_CGROUP_FIELDS)

/* Usage and run time are read at different moments, so they may differ by this part, and this much.
 */
#define SKEW_PARTS 20
#define SKEW_NS (10 * NS_PER_MS)

struct record {
	struct cgroup_reading latest;
	uint64_t number, gains[NR_COUNTERS];
	struct histogram histogram;
	uint32_t bounds;
	bool removed, shown, quota_changed;
	bool has_arrivals; /* threads whose counts may partly be from outside it */
	struct record *parent, *first_child, *next;
};

struct records {
	VEC(struct record) all;
	struct map by_path; /* from a hash of it, to an index plus one */
	struct counter counters[NR_COUNTERS];
	struct histograms histograms; /* of the threads, while it is built */
	bool has_strays;	      /* threads whose cgroup is unknown */
};

static const struct record *record_of(const struct row *row)
{
	return row->record;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	AUTO_BUF struct buf name = { 0 };

	(void)list_width;
	(record_of(row)->parent ? cgroup_put_leaf_name
				: cgroup_put_short_name)(&name, record_of(row)->latest.path);
	text_put_safe(out, buf_str(&name), ascii);
}

static void get_path(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, record_of(row)->latest.path);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	cgroup_put_short_name(&datum->text, record_of(row)->latest.path);
}

static void get_quota(const struct row *row, struct datum *datum)
{
	datum_set_real(datum, cgroup_quota_cpus(&record_of(row)->latest));
}

static void get_quota_text(const struct row *row, struct datum *datum)
{
	get_quota(row, datum);
	if (record_of(row)->quota_changed)
		datum_set_text(datum, "changed");
}

static void get_quota_changed(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, record_of(row)->quota_changed);
}

static void get_weight(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, record_of(row)->latest.weight != CGROUP_ABSENT,
			 record_of(row)->latest.weight);
}

static void get_removed(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, record_of(row)->removed);
}

static const struct identity_column identity[] = {
	{ get_path, "path", "path" },
	{ get_name, "name", "name" },
	{ get_quota, "quota_cpus", "quota_cpus" },
	{ get_quota_text, .title = "QUOTA" },
	{ get_quota_changed, "quota_changed", "quota_changed", .follows_values = true },
	{ get_weight, "weight", "weight", "WEIGHT" },
	{ row_get_span, "allowed", "allowed", "ALLOWED", .trailing = true },
	{ get_removed, "removed" },
	{ 0 },
};

static bool get_subject(const struct row *row, struct subject *subject)
{
	*subject = (struct subject){ SUBJECT_CGROUP, .cgroup = record_of(row)->latest.path };
	return true;
}

static const struct row_kind cgroup_row = {
	.rank = RANK_OTHER,
	.owner = OF_CGROUP,
	.put_label = put_label,
	.identity = identity,
	.get_subject = get_subject,
};

static struct record *find(const struct records *records, const char *path, size_t length)
{
	const size_t found = map_get(&records->by_path, hash_bytes(HASH_START, path, length));

	return found ? &records->all.at[found - 1] : NULL;
}

/* A cgroup that was removed and made again, as a service is when it restarts, gets one row. */
static void add_cgroup(void *context, const struct cgroup *cgroup)
{
	const char *path = cgroup->latest->path;
	struct records *records = context;
	struct record *record = find(records, path, strlen(path));

	if (!record) {
		record = vec_add(&records->all);
		map_put(&records->by_path, hash_bytes(HASH_START, path, strlen(path)),
			records->all.len);
	}
	for (size_t i = 0; i < NR_CGROUP_FIELDS; i++)
		record->gains[i] += cgroup->counters[i];
	record->bounds |= cgroup->has_gap ? OWN_COUNTERS : 0;
	record->shown |= !cgroup->idle;
	record->quota_changed |= cgroup->quota_changed;
	if (cgroup->number < record->number)
		return;
	record->number = cgroup->number;
	record->latest = *cgroup->latest;
	record->removed = cgroup->removed;
}

/* A trace also has the threads of a cgroup that came and went between two samples. */
static struct record *find_nearest(const struct records *records, const char *path)
{
	struct record *nearest = find(records, "/", 1);
	uint64_t hash = HASH_START;

	for (size_t length; *path; path += length) {
		size_t found;

		length = 1 + strcspn(path + 1, "/");
		hash = hash_bytes(hash, path, length);
		found = map_get(&records->by_path, hash);
		nearest = found ? &records->all.at[found - 1] : nearest;
	}
	return nearest;
}

static void add_thread(void *context, const struct thread *thread)
{
	const char *path = thread->latest->cgroup;
	struct records *records = context;
	struct record *record = path ? find_nearest(records, path) : NULL;

	records->has_strays |= !record || strcmp(record->latest.path, path) != 0;
	for (; record; record = record->parent) {
		for (size_t i = 0; i < NR_THREAD_COUNTERS; i++)
			record->gains[NR_CGROUP_FIELDS + i] += thread->counters[i];
		histogram_merge(&record->histogram,
				histograms_get(&records->histograms, thread->number));
		record->bounds |= thread_bounds_in(thread, record->latest.path) << NR_CGROUP_FIELDS;
		record->has_arrivals |= thread_came_into(thread, record->latest.path);
		record->shown = true;
	}
}

static int busiest_last(const void *left, const void *right)
{
	const struct record *a = *(const struct record *const *)left,
			    *b = *(const struct record *const *)right;
	const int order = COMPARE(a->gains[CGROUP_USAGE_NS], b->gains[CGROUP_USAGE_NS]);

	return order ? order : strcmp(b->latest.path, a->latest.path);
}

/* Gives the first of those that have no parent. */
static struct record *link_siblings(struct records *records, bool with_idle)
{
	VEC(struct record *) shown = { 0 };
	struct record *first = NULL;

	vec_for_each(record, &records->all)
		for (struct record *above = record; above && (record->shown || with_idle);
		     above = above->parent)
			above->shown = true;
	vec_for_each(record, &records->all)
		if (record->shown)
			*vec_add(&shown) = record;
	vec_sort(&shown, busiest_last);
	vec_for_each(record, &shown) {
		struct record **head = (*record)->parent ? &(*record)->parent->first_child : &first;

		(*record)->next = *head;
		*head = *record;
	}
	vec_free(&shown);
	return first;
}

static bool is_well_below(uint64_t ns, uint64_t usage_ns)
{
	return ns + usage_ns / SKEW_PARTS + SKEW_NS < usage_ns;
}

/* Its threads ran for longer than it did, so some left and came back between two samples. */
static bool had_absences(const struct record *record)
{
	return record->latest.path[1] && record->latest.values[CGROUP_USAGE_NS] != CGROUP_ABSENT &&
	       !(record->bounds >> CGROUP_USAGE_NS & 1) &&
	       is_well_below(record->gains[CGROUP_USAGE_NS],
			     record->gains[NR_CGROUP_FIELDS + CPU_RQ_CPU_TIME]);
}

static struct scope_member member_of(const struct table *table, const struct record *record)
{
	const struct records *records = table->records;
	const uint64_t usage_ns = record->gains[CGROUP_USAGE_NS];
	const struct selection selection = view_selection(table->view);
	const bool is_traced = account_is_traced(selection.account);
	struct scope_member member = { records->counters,
				       record->gains,
				       NR_COUNTERS,
				       record->bounds | threads_bounds(&selection)
								<< NR_CGROUP_FIELDS,
				       is_traced ? 0 : THREAD_COUNTERS - UNTRACED_COUNTERS,
				       is_traced ? &record->histogram : NULL };

	for (size_t i = 0; i < NR_CGROUP_FIELDS; i++)
		member.lacks |= record->latest.values[i] == CGROUP_ABSENT ? 1 << i : 0;
	if (!run_has_threads(table->view->account->info))
		member.lacks |= THREAD_COUNTERS;
	if (!run_has_all_tasks(selection.account->info) || (record->removed && !is_traced))
		member.bounds |= THREAD_COUNTERS;
	/* Then some of its threads were missed. A trace misses none, but may not know their cgroup.
	 */
	if (is_well_below(record->gains[NR_CGROUP_FIELDS + CPU_RQ_CPU_TIME], usage_ns) &&
	    (!is_traced || records->has_strays))
		member.bounds |= THREAD_COUNTERS;
	member.is_estimate = record->has_arrivals || (!is_traced && had_absences(record));
	member.bounds |= member.is_estimate ? THREAD_COUNTERS : 0;
	member.own_are_estimates = cgroups_are_behind(&selection);
	member.bounds |= member.own_are_estimates ? OWN_COUNTERS : 0;
	return member;
}

static void add_rows(struct table *table, const struct record *first, uint32_t parent)
{
	for (const struct record *record = first; record; record = record->next) {
		struct row *row = table_add(table, &cgroup_row, parent,
					    view_member(table->view, member_of(table, record)));

		row->record = record;
		row->member = (uint32_t)record->number;
		row->span = record->latest.allowed;
		add_rows(table, record->first_child, row->id);
	}
}

static void raise_usage(struct record *record, uint64_t least_ns)
{
	if (record->gains[CGROUP_USAGE_NS] >= least_ns)
		return;
	record->gains[CGROUP_USAGE_NS] = least_ns;
	record->bounds |= 1 << CGROUP_USAGE_NS;
}

/* Where a cgroup's usage is short, its threads' or its children's may be a better lower bound. */
static void bound_usage(struct records *records)
{
	struct record *root = find(records, "/", 1);
	uint64_t children_ns = 0;

	vec_for_each(record, &records->all) {
		const uint64_t own_ns = record->gains[CGROUP_USAGE_NS];

		if (record->bounds >> CGROUP_USAGE_NS & 1 && !record->has_arrivals)
			raise_usage(record, record->gains[NR_CGROUP_FIELDS + CPU_RQ_CPU_TIME]);
		/* On a hybrid host, a child and its parent may be of different trees. */
		for (struct record *above = record->parent;
		     above && record->latest.flags & CGROUP_IS_V1; above = above->parent)
			if (is_well_below(above->gains[CGROUP_USAGE_NS], own_ns))
				raise_usage(above, own_ns);
		children_ns += root && record->parent == root ? record->gains[CGROUP_USAGE_NS] : 0;
	}
	/* In version 2, root_cgroup_cputime() sums ticks, and a virtual machine loses those. */
	if (root && !(root->latest.flags & CGROUP_IS_V1))
		raise_usage(root, children_ns);
}

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	struct records *records = xcalloc(1, sizeof(*records));
	const char *chosen = table->view->query->by == &cgroup_table ? table->view->cgroup : NULL;
	struct record *top, *first; /* `top` is the chosen one */

	table->records = records;
	for (enum cgroup_field field = 0; field < NR_CGROUP_FIELDS; field++)
		records->counters[field] = cgroups_counter(selection.account, field);
	memcpy(records->counters + NR_CGROUP_FIELDS, waiting_counters(selection.account),
	       NR_THREAD_COUNTERS * sizeof(struct counter));
	cgroups_visit(&selection, add_cgroup, records);
	vec_for_each(record, &records->all)
		record->parent = record->latest.path[1]
					 ? find(records, record->latest.path,
						cgroup_parent_length(record->latest.path))
					 : NULL;
	threads_sum_histograms(&selection, &records->histograms);
	threads_visit(&selection, THREADS_ACTIVE, add_thread, records);
	histograms_free(&records->histograms);
	bound_usage(records);
	top = chosen ? find(records, chosen, strlen(chosen)) : NULL;
	if (top)
		top->shown = true;
	first = link_siblings(records, table->view->query->all);
	if (top)
		top->parent = top->next = NULL;
	add_rows(table, chosen ? top : first, NO_ROW);
}

static void add_notes(const struct selection *selection, struct notes *notes)
{
	cgroups_note_sampling(selection, notes);
	if (!selection_workload_cgroup(selection))
		threads_note_arrivals(selection, NULL, notes);
}

static void free_records(void *data)
{
	struct records *records = data;

	vec_for_each(record, &records->all)
		histogram_free(&record->histogram);
	vec_free(&records->all);
	map_free(&records->by_path);
	free(records);
}

static const char *const usual_columns[] = { "usage_ns",     "wait_ns",	     "pressure_ns",
					     "throttled_ns", "nr_throttled", NULL };

static const char *const traced_columns[] = { "usage_ns",    "wait_ns",	    "wait_p99_ns",
					      "wait_max_ns", "pressure_ns", "throttled_ns",
					      NULL };

const struct table_kind cgroup_table = {
	.name = "cgroup",
	.key = "cgroups",
	.obeys = OBEYS_CGROUP | OBEYS_COLUMNS,
	.heading = "CGROUP",
	.rows = &cgroup_row,
	.usual_columns = usual_columns,
	.traced_columns = traced_columns,
	.requested_owners = OF_CGROUP,
	.build = build,
	.add_notes = add_notes,
	.free_records = free_records,
};
