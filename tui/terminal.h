/* Takes the terminal, waits for what happens at it, and gives it back however we end. */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include <curses.h>
#include <stdint.h>
#include <wchar.h>

#include "lib/clock.h"
#include "lib/error.h"

/* ncurses's KEY_ codes overlap Unicode's, so they are moved above it. */
#define SPECIAL(code) (0x200000 + (code))
#define KEY_ESCAPE 27
#define CONTROL(letter) ((letter)&0x1f)

/* Fails if there is no terminal that the browser can use. */
int terminal_check(struct error *err);
int terminal_open(bool mouse, struct error *err);
void terminal_set_mouse(bool on);
void terminal_close(void);

/* Gives the next key that has been typed, or 0. */
uint32_t terminal_key(void);
/* Sleeps until a key, a resize or the deadline. Gives a signal that asks us to end, or 0. */
int terminal_wait(uint64_t deadline_ns);

#endif
