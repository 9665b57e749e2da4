/* Takes the signals that would end us, as events to wait for; and gives them back to a child. */
#ifndef CAPTURE_SIGNALS_H
#define CAPTURE_SIGNALS_H

#include <signal.h>
#include <sys/signalfd.h>

#include "lib/error.h"

/* Call before anything else changes a signal, to note what we were started with. */
void signals_remember(void);
/* Gives a descriptor to read them from, or -1. */
int signals_catch(struct error *err);
/* In a child about to exec: every signal as we were started with it. */
void signals_restore(void);
void signals_discard(int fd);
/* Ends signals_catch(). Those that are pending are dropped, as they have done their job. */
void signals_release(int *fd);

#endif
