#include "report/accounting/interval_log.h"

void interval_log_end(struct interval_log *log)
{
	spool_add(&log->spool, buf_str(&log->record), log->record.len);
	log->record.len = 0;
}

void interval_log_forget(struct interval_log *log, const struct cells *mark)
{
	spool_forget(&log->spool, cells_get(mark, CELL_INTERVALS));
}

void interval_log_free(struct interval_log *log)
{
	spool_free(&log->spool);
	buf_free(&log->record);
}

void interval_log_visit(const struct interval_log *log, const struct window *window,
			void (*visit)(void *context, struct substr record, bool is_last),
			void *context)
{
	AUTO_SPOOL_READER struct spool_reader reader = { &log->spool };
	const uint64_t end = MIN(cells_get(window->to, CELL_INTERVALS), log->spool.len);

	for (uint64_t i = MAX(cells_get(window->from, CELL_INTERVALS), log->spool.first); i < end;
	     i++)
		visit(context, spool_read(&reader, i), i + 1 == end);
}
