/* The headings, marks and pictures that are on the screen, for the help to explain. */
#ifndef TUI_GLOSSARY_H
#define TUI_GLOSSARY_H

#include "report/metrics/columns.h"

struct term {
	const char *name, *help;
};

struct glossary {
	struct term *at;
	size_t len, cap;
};

/* For what a screen's text does not tell, such as a bar. It keeps the pointers. */
void glossary_add(struct glossary *glossary, const char *name, const char *help);
/* Adds the columns and marks that these lines of the screen have. */
void glossary_read_screen(struct glossary *glossary, const struct columns *columns, int top,
			  int bottom);

#endif
