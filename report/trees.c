#include "report/trees.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/sources/schedstat.h"
#include "report/hierarchy_notes.h"

/* Of a longer series, the first ones and the last are kept. */
#define MOST_TREES 32

static void tree_free(struct tree *tree)
{
	if (!tree)
		return;
	report_close(&tree->report);
	view_close(&tree->view);
	analysis_free(tree->analysis);
	free(tree->label);
	free(tree);
}

/* Leaves the collector ready for another input. */
static struct tree *take_tree(struct trees *trees, struct collector *collector, struct error *err)
{
	struct tree *tree = NULL;

	if (collector_finish(collector, err) == 0) {
		tree = xcalloc(1, sizeof(*tree));
		tree->analysis = collector->kept;
		tree->label = xstrdup(tree->analysis->info.label);
		collector->kept = NULL;
	}
	trees->misused = collector->misused;
	collector_free(collector);
	*collector = trees->settings;
	return tree;
}

static int add_tree(struct trees *trees, struct error *err)
{
	struct tree *tree = take_tree(trees, &trees->input, err);

	if (!tree)
		return -1;
	if (trees->each.len == MOST_TREES)
		tree_free(trees->each.at[--trees->each.len]);
	*vec_add(&trees->each) = tree;
	return 0;
}

static int feed_text(struct collector *collector, const char *label, struct sample *sample,
		     struct error *err)
{
	struct sample_sink *sink = &collector->sink;

	return sink->begin(sink, INPUT_TEXT, label, err) ? sink->sample(sink, sample, err) : -1;
}

/* Each tree is analysed alone, so that its levels are named without regard to another boot's. */
static int add_snapshot(struct trees *trees, const struct sample *sample, struct error *err)
{
	struct sample copy = { 0 };
	int status;

	sample_clear(&copy);
	memcpy(copy.where, sample->where, sizeof(copy.where));
	snapshot_copy(&sample_edit_schedstat(&copy)->snap, sample_snapshot(sample));
	snapshot_copy(&trees->last, sample_snapshot(sample));
	status = feed_text(&trees->input, trees->text.label, &copy, err);
	sample_free(&copy);
	if (status < 0 || add_tree(trees, err) < 0)
		return -1;
	if (trees->snapshots > 1) {
		struct tree *tree = *vec_last(&trees->each);

		free(tree->label);
		tree->label =
			xasprintf("%s, snapshot %" PRIu64, trees->text.label, trees->snapshots);
	}
	return 0;
}

static void restart_run(struct trees *trees)
{
	collector_free(&trees->run);
	trees->run = trees->settings;
}

static bool picks_one(const struct trees *trees)
{
	return trees->settings.wanted_run || trees->settings.wanted_snapshot;
}

static struct run_info *begin(struct sample_sink *sink, enum input_kind kind, const char *label,
			      struct error *err)
{
	struct trees *trees = (struct trees *)sink;

	if (picks_one(trees))
		return trees->run.sink.begin(&trees->run.sink, kind, label, err);
	if (kind != INPUT_TEXT) {
		restart_run(trees);
		return trees->input.sink.begin(&trees->input.sink, kind, label, err);
	}
	trees->text.label = xstrdup(label);
	trees->first_tree = MIN(trees->each.len, MOST_TREES - 1);
	return &trees->text;
}

static int take_sample(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct trees *trees = (struct trees *)sink;
	struct collector *collector = picks_one(trees) ? &trees->run : &trees->input;

	if (!trees->text.label)
		return collector->sink.sample(&collector->sink, sample, err);
	if ((!trees->snapshots++ ||
	     !snapshot_same_hierarchy(&trees->last, sample_snapshot(sample))) &&
	    add_snapshot(trees, sample, err) < 0)
		return -1;
	if (feed_text(&trees->run, trees->text.label, sample, err) == 0)
		return 0;
	restart_run(trees);
	return feed_text(&trees->run, trees->text.label, sample, err);
}

void trees_init(struct trees *trees, const struct collector *settings)
{
	*trees = (struct trees){
		{ begin, take_sample }, *settings, .run = *settings, .input = *settings
	};
}

int trees_end_input(struct trees *trees, struct error *err)
{
	vec_for_each(note, &trees->text.notes) {
		notes_copy(&trees->run.current->info.notes, note);
		notes_copy(&trees->each.at[trees->first_tree]->analysis->info.notes, note);
	}
	run_info_free(&trees->text);
	trees->text = (struct run_info){ 0 };
	trees->snapshots = 0;
	return trees->input.current ? add_tree(trees, err) : 0;
}

/* The other notes are about counts, and none are shown here. */
static bool is_about_hierarchy(const struct note *note, bool with_states)
{
	static const char *const codes[] = { "names-guessed", "vendor-layout",	  "truncated",
					     "skipped-lines", "several-runs",	  "cpu-added",
					     "cpu-removed",   "domains-unknown",  "no-such-cpus",
					     "no-schedstat",  "capacity-unknown", "no-newidle" };

	array_for_each(code, codes)
		if (streq(note->code, *code))
			return true;
	return with_states && streq(note->code, "no-domains");
}

static int open_tree(struct trees *trees, struct tree *tree, bool with_states, struct error *err)
{
	struct notes notes = { 0 };

	trees->misused = analysis_view(tree->analysis, trees->settings.query, &tree->view, err) < 0;
	if (trees->misused)
		return -1;
	tree->report = (struct report){ tree->analysis, &tree->view };
	note_unjoined_cpus(&tree->view, &tree->report.notes);
	note_missing_levels(&tree->view, false, &tree->report.notes);
	analysis_notes(tree->analysis, &tree->view, &notes);
	vec_for_each(note, &notes)
		if (is_about_hierarchy(note, with_states))
			notes_copy(&tree->report.notes, note);
	notes_free(&notes);
	return 0;
}

int trees_finish(struct trees *trees, bool with_states, struct error *err)
{
	for (size_t i = 0; i < trees->each.len; i++) {
		if (open_tree(trees, trees->each.at[i], with_states, err) < 0)
			return -1;
		if (i)
			tree_diff(&trees->differences, &trees->each.at[i - 1]->view,
				  &trees->each.at[i]->view, i);
	}
	if (!trees->run.current && trees->each.len) {
		trees->latest = *vec_last(&trees->each);
		return 0;
	}
	trees->latest = take_tree(trees, &trees->run, err);
	return trees->latest ? open_tree(trees, trees->latest, with_states, err) : -1;
}

void trees_free(struct trees *trees)
{
	if (!trees->each.len || trees->latest != *vec_last(&trees->each))
		tree_free(trees->latest);
	vec_for_each(tree, &trees->each)
		tree_free(*tree);
	vec_free(&trees->each);
	tree_differences_free(&trees->differences);
	collector_free(&trees->run);
	collector_free(&trees->input);
	run_info_free(&trees->text);
	snapshot_free(&trees->last);
}
