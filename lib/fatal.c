#include "lib/fatal.h"

#include <stdio.h>
#include <stdlib.h>

static void (*fatal_handler)(const char *message);

void fatal_set_handler(void (*handler)(const char *message))
{
	fatal_handler = handler;
}

_Noreturn void fatal(const char *message)
{
	if (fatal_handler)
		fatal_handler(message);
	fprintf(stderr, "%s\n", message);
	abort();
}
