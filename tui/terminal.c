#include "tui/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "lib/text.h"

#define ESCAPE_DELAY_MS 25
#define USE_REPORT "'schedstats report' prints the same tables"

static const int exit_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

/* Only the static program has these. Each is a compiled entry, in the form that $TERMINFO takes. */
extern const char terminfo_xterm[] __attribute__((weak)), terminfo_screen[] __attribute__((weak));

static SCREEN *screen;
static FILE *keyboard;
static sigset_t waiting_mask;
static volatile sig_atomic_t ending;

int terminal_check(struct error *err)
{
	const char *term = getenv("TERM");

	if (!isatty(STDOUT_FILENO))
		return error_set(err, "standard output is not a terminal; " USE_REPORT);
	if (!term || !*term || streq(term, "dumb"))
		return error_set(err, "this terminal cannot move its cursor (TERM=%s); " USE_REPORT,
				 term ? term : "");
	return 0;
}

static void on_exit_signal(int number)
{
	ending = number;
}

/*
 * endwin() is not async-signal-safe. But we are crashing anyway, and without it the message is
 * unreadable.
 */
static void on_crash(int number)
{
	endwin(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	raise(number);
}

/* Signals are unblocked only within ppoll(), so that none can arrive just before we sleep. */
static void take_signals(void)
{
	struct sigaction old;
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGWINCH); /* ncurses has handlers for these two */
	sigaddset(&blocked, SIGTSTP);
	array_for_each(number, exit_signals) {
		sigaddset(&blocked, *number);
		if (sigaction(*number, NULL, &old) == 0 &&
		    (old.sa_handler != SIG_IGN || *number != SIGHUP))
			sigaction(*number, &(struct sigaction){ .sa_handler = on_exit_signal },
				  NULL);
	}
	array_for_each(number, crash_signals)
		sigaction(*number,
			  &(struct sigaction){ .sa_handler = on_crash, .sa_flags = SA_RESETHAND },
			  NULL);
	sigprocmask(SIG_BLOCK, &blocked, &waiting_mask);
}

/* A container may have no terminfo. Most terminals understand what screen(1) does. */
static SCREEN *open_with_builtin_terminfo(void)
{
	const char *term = getenv("TERM");
	const bool is_xterm = term && substr_starts(substr_of(term), "xterm");

	setenv("TERMINFO", is_xterm ? terminfo_xterm : terminfo_screen, true);
	return newterm(is_xterm ? "xterm-256color" : "screen-256color", stdout, keyboard);
}

int terminal_open(bool mouse, struct error *err)
{
	/* Standard input may be the recording. */
	keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!keyboard)
		return error_set(err, "there is no terminal to read keys from; " USE_REPORT);
	take_signals();
	screen = newterm(NULL, stdout, keyboard);
	if (!screen && terminfo_xterm)
		screen = open_with_builtin_terminfo();
	if (!screen) {
		terminal_close();
		return error_set(err, "TERM=%s is unknown to terminfo; " USE_REPORT,
				 getenv("TERM"));
	}
	atexit(terminal_close);
	cbreak();
	noecho();
	nonl();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	mouseinterval(0);
	terminal_set_mouse(mouse);
	return 0;
}

void terminal_set_mouse(bool on)
{
	mousemask(on ? BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0,
		  NULL);
}

void terminal_close(void)
{
	if (!keyboard)
		return;
	if (screen) {
		endwin();
		delscreen(screen);
	}
	if (keyboard != stdin)
		fclose(keyboard);
	screen = NULL;
	keyboard = NULL;
	array_for_each(number, crash_signals)
		signal(*number, SIG_DFL);
	sigprocmask(SIG_SETMASK, &waiting_mask, NULL);
}

uint32_t terminal_key(void)
{
	wint_t key;
	const int kind = get_wch(&key);

	if (kind == ERR)
		return 0;
	return kind == KEY_CODE_YES ? SPECIAL(key) : key;
}

int terminal_wait(uint64_t deadline_ns)
{
	struct pollfd input = { fileno(keyboard), POLLIN };

	if (poll_until(&input, deadline_ns, &waiting_mask) > 0 &&
	    input.revents & (POLLHUP | POLLERR | POLLNVAL))
		return SIGHUP;
	return ending;
}
