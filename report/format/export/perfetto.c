#include "report/format/export/perfetto.h"

#include <math.h>

#include "report/format/export/protobuf.h"
#include "report/notes.h"
#include "report/sources/schedstat/book.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"
#include "report/tables/time_text.h"

/* Field numbers of perfetto_trace.proto. */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT = 11,
	PACKET_DESCRIPTOR = 60
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,
	TRACK_ORDERING = 11,
	TRACK_RANK = 12
};
enum { COUNTER_UNIT_NAME = 6 };
enum { EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_DOUBLE = 44 };
enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_PRIMARY = 2, CLOCK_ID = 1, CLOCK_TIME = 2 };
enum {
	TYPE_SLICE_BEGIN = 1,
	TYPE_SLICE_END = 2,
	TYPE_INSTANT = 3,
	TYPE_COUNTER = 4,
	ORDER_EXPLICIT = 3
};

/* Perfetto's own numbers, not POSIX's. */
static const unsigned clock_ids[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_WALL] = 1,
	[CLOCK_KIND_MONOTONIC] = 3,
	[CLOCK_KIND_BOOTTIME] = 6,
};

/* A track's counters come before its groups. */
#define FIRST_GROUP_RANK 10000
#define LIST_WIDTH 40
#define WAITS_AN_INTERVAL 10

struct track {
	uint64_t uuid;

	/* Of a counter. */
	char *key;
	size_t group;	   /* its place among the tracks */
	uint64_t interval; /* the last that gave it a value */
	bool is_bound;	   /* that value */

	struct buf remark; /* of a group, on its counters in this interval */
};

static void end_packet(struct perfetto *p, unsigned field)
{
	pb_number(&p->packet, PACKET_SEQUENCE, (uint32_t)(p->root >> 33) | 1);
	pb_message(&p->packet, field, &p->body);
	pb_message(&p->piece, TRACE_PACKET, &p->packet);
}

static void end_piece(struct perfetto *p)
{
	spool_add(&p->trace, p->piece.at, p->piece.len);
	p->piece.len = 0;
}

/*
 * Perfetto merges tracks with equal uuids when traces are opened together, so each run gets its
 * own.
 */
static uint64_t salt_of(const struct view *view, const struct moment *start)
{
	const struct account *account = view->account;
	const char *boot_id = account->info->boot_id ? account->info->boot_id : "";
	const uint64_t hash = hash_bytes(HASH_START, boot_id, strlen(boot_id));

	return hash_bytes(hash_bytes(hash, start, sizeof(*start)), &account->timestamp,
			  sizeof(uint64_t));
}

/* Describes the track when it is first met. `column` is NULL for a group. */
static struct track *track_of(struct perfetto *p, uint64_t uuid, uint64_t parent, const char *name,
			      size_t rank, const struct column *column)
{
	const size_t known = map_get(&p->track_by_uuid, uuid |= 1);

	if (known)
		return &p->tracks.at[known - 1];
	pb_number(&p->body, TRACK_UUID, uuid);
	pb_string(&p->body, TRACK_NAME, name);
	if (parent)
		pb_number(&p->body, TRACK_PARENT, parent);
	if (column) {
		AUTO_FREE char *unit =
			xasprintf("%s%s", column_unit_name(column), column->amount ? "/s" : "");

		pb_string(&p->inner, COUNTER_UNIT_NAME, unit);
		pb_message(&p->body, TRACK_COUNTER, &p->inner);
	} else {
		pb_number(&p->body, TRACK_ORDERING, ORDER_EXPLICIT);
	}
	pb_number(&p->body, TRACK_RANK, rank);
	end_packet(p, PACKET_DESCRIPTOR);

	*vec_add(&p->tracks) = (struct track){ uuid, column ? xstrdup(column->key) : NULL,
					       map_get(&p->track_by_uuid, parent) - 1 };
	map_put(&p->track_by_uuid, uuid, p->tracks.len);
	return vec_last(&p->tracks);
}

static uint64_t child_uuid(uint64_t parent, const char *name)
{
	return hash_bytes(parent, name, strlen(name) + 1);
}

static void put_value(struct perfetto *p, uint64_t uuid, uint64_t time_ns, double value)
{
	pb_number(&p->body, EVENT_TYPE, TYPE_COUNTER);
	pb_number(&p->body, EVENT_TRACK, uuid);
	pb_double(&p->body, EVENT_DOUBLE, value);
	pb_number(&p->packet, PACKET_TIMESTAMP, time_ns);
	end_packet(p, PACKET_EVENT);
}

/* Perfetto draws a value until the next one, so a track with none for this interval gets NaN. */
static void close_stale_tracks(struct perfetto *p, uint64_t time_ns)
{
	vec_for_each(track, &p->tracks)
		if (track->key && track->interval + 1 == p->intervals)
			put_value(p, track->uuid, time_ns, NAN);
}

static void put_clock_snapshot(struct perfetto *p, const struct moment *moment)
{
	for (enum clock_kind kind = NR_CLOCK_KINDS - 1; kind; kind--) {
		pb_number(&p->inner, CLOCK_ID, clock_ids[kind]);
		pb_number(&p->inner, CLOCK_TIME, moment->clocks[kind]);
		pb_message(&p->body, SNAPSHOT_CLOCK, &p->inner);
	}
	pb_number(&p->body, SNAPSHOT_PRIMARY, clock_ids[CLOCK_KIND_BOOTTIME]);
	end_packet(p, PACKET_CLOCK_SNAPSHOT);
}

static void put_rows(struct perfetto *p, const struct table *table,
		     const struct column_list *columns, uint64_t time_ns)
{
	AUTO_FREE uint64_t *uuids = xcalloc(table->rows.len, sizeof(*uuids));
	AUTO_BUF struct buf label = { 0 };

	vec_for_each(row, &table->rows) {
		const uint64_t parent = row->parent == NO_ROW ? p->root : uuids[row->parent];
		const bool is_bus = row->kind->owner == OF_BUS;
		const size_t rank = FIRST_GROUP_RANK + (is_bus ? MAX_CPUS : 0) + row->scope.cpus[0];

		label.len = 0;
		buf_puts(&label, is_bus ? "bus: " : "");
		row_put_label(&label, row, LIST_WIDTH, false);
		uuids[row->id] = track_of(p,
					  child_uuid(parent, buf_str(&label)) +
						  2 * (uint64_t)row->scope.nr_cpus,
					  parent, buf_str(&label), rank, NULL)
					 ->uuid;
		for (size_t i = 0; i < columns->len; i++) {
			/* Intervals differ in length, so amounts are drawn as rates. */
			const struct column *column =
				columns->at[i]->rate ? columns->at[i]->rate : columns->at[i];
			const struct value value = column_value(column, &row->scope);
			struct track *track;

			if (value.kind == VALUE_ABSENT)
				continue;
			track = track_of(p, child_uuid(uuids[row->id], column->key), uuids[row->id],
					 column->key, i, column);
			track->interval = p->intervals;
			track->is_bound = value.bound;
			put_value(p, track->uuid, time_ns, value_number(value));
		}
	}
}

static void put_instants(struct perfetto *p, const struct view *view, uint64_t time_ns)
{
	static const char *const codes[] = { "domains-rebuilt", "cpu-added", "cpu-removed",
					     "counters-partial", "event-not-counted" };
	struct notes notes = { 0 };

	notes_gather(&notes, view);
	vec_for_each(note, &notes) {
		array_for_each(code, codes) {
			AUTO_BUF struct buf name = { 0 };
			uint64_t uuid;

			if (!streq(note->code, *code))
				continue;
			uuid = track_of(p, child_uuid(p->root, "changes"), p->root, "changes", 0,
					NULL)
				       ->uuid;
			buf_printf(&name, "%s%s", note->code,
				   cpuset_empty(&note->cpus) ? "" : ": ");
			if (!cpuset_empty(&note->cpus))
				cpuset_put_phrase(&name, &note->cpus);
			pb_number(&p->body, EVENT_TYPE, TYPE_INSTANT);
			pb_number(&p->body, EVENT_TRACK, uuid);
			pb_string(&p->body, EVENT_NAME, buf_str(&name));
			pb_number(&p->packet, PACKET_TIMESTAMP, time_ns);
			end_packet(p, PACKET_EVENT);
		}
	}
	notes_free(&notes);
}

static void put_slice_end(struct perfetto *p, uint64_t uuid, unsigned type, uint64_t time_ns)
{
	pb_number(&p->body, EVENT_TYPE, type);
	pb_number(&p->body, EVENT_TRACK, uuid);
	pb_number(&p->packet, PACKET_TIMESTAMP, time_ns);
	end_packet(p, PACKET_EVENT);
}

/* The UI draws NaN as it does 0, and a lower bound as any value. So a slice names those. */
static void put_remarks(struct perfetto *p, uint64_t start_ns)
{
	vec_for_each(track, &p->tracks) {
		const bool is_absent = track->interval != p->intervals;
		struct buf *remark = track->key ? &p->tracks.at[track->group].remark : NULL;

		if (remark && (is_absent || track->is_bound))
			buf_printf(remark, "%s%s %s", remark->len ? ", " : "", track->key,
				   is_absent ? "has no value" : "is a lower bound");
	}
	vec_for_each(track, &p->tracks) {
		if (!track->remark.len)
			continue;
		pb_string(&p->body, EVENT_NAME, buf_str(&track->remark));
		put_slice_end(p, track->uuid, TYPE_SLICE_BEGIN, start_ns);
		put_slice_end(p, track->uuid, TYPE_SLICE_END, p->end_ns);
		track->remark.len = 0;
	}
}

/* Slices of a track must nest, and a task's waits never overlap. So each task has a track. */
static void put_wait(struct perfetto *p, const struct placed_wait *placed)
{
	const uint64_t group =
		track_of(p, child_uuid(p->root, "worst waits"), p->root, "worst waits", 1, NULL)
			->uuid;
	const struct long_wait *wait = &placed->wait;
	AUTO_FREE char *task = xasprintf("%s/%u", wait->name, wait->tid);
	const uint64_t uuid =
		track_of(p, child_uuid(group, task), group, task, wait->tid, NULL)->uuid;
	AUTO_BUF struct buf name = { 0 };

	buf_printf(&name, "%s %s on CPU %u", task, wait->is_open ? "still waiting" : "waiting",
		   wait->cpu);
	if (wait->nr_ran_instead)
		buf_printf(&name, " behind %s/%u", wait->ran_instead[0].name,
			   wait->ran_instead[0].tid);
	pb_string(&p->body, EVENT_NAME, buf_str(&name));
	put_slice_end(p, uuid, TYPE_SLICE_BEGIN, placed->start_ns);
	put_slice_end(p, uuid, TYPE_SLICE_END, placed->start_ns + wait->wait_ns);
}

/* An open wait is drawn only if the run ends with it. Else a later interval has more of it. */
static void put_waits(struct perfetto *p, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct long_waits waits = { 0 };

	p->open_waits.len = 0;
	trace_list_worst(&waits, &selection, NULL, WAITS_AN_INTERVAL);
	vec_for_each(wait, &waits) {
		const struct placed_wait placed = {
			*wait, trace_moment(&selection, wait->start_ns).clocks[CLOCK_KIND_BOOTTIME]
		};

		if (wait->is_open)
			*vec_add(&p->open_waits) = placed;
		else
			put_wait(p, &placed);
	}
	vec_free(&waits);
}

static void choose_columns(const struct view *view, struct column_list *columns)
{
	static const char *const usual[] = { "busy_pct", "waiting_tasks", "ttwu_count", "attempts",
					     "failed",	 "pulled",	  NULL };
	static const char *const estimated[] = { "task_run_ns", "wait_ns", NULL };
	static const char *const traced[] = { "wait_p99_ns", "wait_max_ns", NULL };

	vec_for_each(field, &view->fields)
		*vec_add(columns) = *field;
	if (columns->len)
		return;
	columns_append_builtin(view->columns, usual, columns);
	if (schedstat_state(view->account)->absent)
		columns_append_builtin(view->columns, estimated, columns);
	columns_append_builtin(view->columns, traced, columns);
	requested_columns(view, OF_CPU | OF_DOMAIN, columns);
}

void perfetto_add_interval(struct perfetto *p, const struct view *view)
{
	const struct moment start = moment_of(view->window.from), end = moment_of(view->window.to);
	const bool has_clock = shown_clock(view);
	const uint64_t start_ns = has_clock ? start.clocks[CLOCK_KIND_BOOTTIME] : start.elapsed;
	AUTO_TABLE struct table tree = { 0 }, buses = { 0 };
	struct column_list columns = { 0 };

	if (!p->intervals++) {
		p->root = salt_of(view, &start) | 1;
		if (has_clock)
			put_clock_snapshot(p, &start);
		track_of(p, p->root, 0, "schedstats", 0, NULL);
	}
	p->end_ns = has_clock ? end.clocks[CLOCK_KIND_BOOTTIME] : end.elapsed;

	choose_columns(view, &columns);
	table_build_tree(&tree, view, TREE_CPUS);
	put_rows(p, &tree, &columns, start_ns);
	columns.len = 0;
	requested_columns(view, OF_BUS, &columns);
	table_build(&buses, &bus_table, view);
	put_rows(p, &buses, &columns, start_ns);
	close_stale_tracks(p, start_ns);
	put_remarks(p, start_ns);
	/* A change is known only to lie within the interval; it is stamped where it was seen. */
	put_instants(p, view, p->end_ns);
	put_waits(p, view);
	end_piece(p);
	vec_free(&columns);
}

void perfetto_finish(struct perfetto *p)
{
	p->intervals++;
	close_stale_tracks(p, p->end_ns);
	vec_for_each(wait, &p->open_waits)
		put_wait(p, wait);
	end_piece(p);
}

void perfetto_free(struct perfetto *p)
{
	spool_free(&p->trace);
	buf_free(&p->piece);
	buf_free(&p->packet);
	buf_free(&p->body);
	buf_free(&p->inner);
	map_free(&p->track_by_uuid);
	vec_for_each(track, &p->tracks) {
		free(track->key);
		buf_free(&track->remark);
	}
	vec_free(&p->tracks);
	vec_free(&p->open_waits);
	*p = (struct perfetto){ 0 };
}
