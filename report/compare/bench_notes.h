/* What the table of `bench` says besides its numbers: notes, and the settings that differ. */
#ifndef REPORT_COMPARE_BENCH_NOTES_H
#define REPORT_COMPARE_BENCH_NOTES_H

#include "report/compare/bench_table.h"

/* One that every good run has needs no label. Call it before the rows take the runs. */
void bench_take_common_notes(struct bench_table *table);
/* For a cell that has no good run. */
void bench_note_why_failed(struct bench_table *table, const struct run_summary *run,
			   const struct bench_label *row, const struct bench_label *column);
/* Mostly those that no earlier row had, as the rows would repeat each other's. */
void bench_take_notes(struct bench_table *table, const struct bench_row *row);
/* Unless the columns' labels already say it. */
void bench_take_setting(struct bench_table *table, const struct comparison *comparison,
			const struct compared_setting *setting);
/* Once all rows are made. */
void bench_note_unlike_rows(struct bench_table *table);

#endif
