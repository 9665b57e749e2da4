/* The type of each pane. */
#ifndef PANES_TABLE_H
#define PANES_TABLE_H

#include "tui/pane.h"

extern const struct pane_type *const pane_types[NR_PANES];

#endif
