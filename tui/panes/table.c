#include "tui/panes/table.h"

extern const struct pane_type tree_pane, detail_pane, heat_pane, time_pane, levels_pane,
	threads_pane, notes_pane, cgroups_pane, waits_pane, moves_pane, processes_pane,
	subject_pane, help_pane, columns_pane;

const struct pane_type *const pane_types[NR_PANES] = {
	[PANE_TREE] = &tree_pane,	    [PANE_DETAIL] = &detail_pane,
	[PANE_HEAT] = &heat_pane,	    [PANE_TIME] = &time_pane,
	[PANE_LEVELS] = &levels_pane,	    [PANE_THREADS] = &threads_pane,
	[PANE_NOTES] = &notes_pane,	    [PANE_CGROUPS] = &cgroups_pane,
	[PANE_WAITS] = &waits_pane,	    [PANE_MOVES] = &moves_pane,
	[PANE_HELP] = &help_pane,	    [PANE_COLUMNS] = &columns_pane,
	[PANE_PROCESSES] = &processes_pane, [PANE_SUBJECT] = &subject_pane,
};
