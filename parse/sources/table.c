#include "parse/sources/table.h"

#include "parse/sources/cgroups.h"
#include "parse/sources/cpu_time.h"
#include "parse/sources/events.h"
#include "parse/sources/interrupts.h"
#include "parse/sources/schedstat.h"
#include "parse/sources/source.h"
#include "parse/sources/threads.h"
#include "parse/sources/topology.h"
#include "parse/sources/trace.h"

/* clang-format off */
const struct source_parser *const source_parsers[] = {
	&schedstat_parser,
	&cpu_time_parser,
	&events_parser,
	&tasks_parser,
	&threads_0_1_parser,
	&trace_parser,
	&cgroups_parser,
	&interrupts_parser,
	&sysfs_tree_parser,
	&topology_parser,
	NULL,
};
/* clang-format on */

size_t source_index(const struct source_parser *source)
{
	size_t index = 0;

	while (source_parsers[index] != source)
		index++;
	return index;
}
