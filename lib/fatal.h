/* For failures that no caller could handle: no memory, or a fault in this program. */
#ifndef LIB_FATAL_H
#define LIB_FATAL_H

/* The handler must not return. Without one, fatal() aborts. */
void fatal_set_handler(void (*handler)(const char *message));
_Noreturn void fatal(const char *message);

#endif
