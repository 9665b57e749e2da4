AC_PREREQ([2.69])
AC_INIT([schedstats], [0.3.0])
AC_CONFIG_SRCDIR([schedstats/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG
AC_SEARCH_LIBS([log1p], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])

PKG_CHECK_MODULES([CJSON], [libcjson >= 1.7.13])
PKG_CHECK_MODULES([TRE], [tre >= 0.8.0])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4.0])

AC_ARG_WITH([ncurses],
	[AS_HELP_STRING([--without-ncurses], [build without the browser])], [], [with_ncurses=yes])
AS_IF([test "$with_ncurses" != no],
	[PKG_CHECK_MODULES([NCURSES], [ncursesw], [],
		[AC_MSG_ERROR([ncursesw is missing: install it, or give --without-ncurses])])])
AM_CONDITIONAL([WITH_NCURSES], [test "$with_ncurses" != no])

AC_ARG_WITH([libpfm],
	[AS_HELP_STRING([--without-libpfm], [build without model-specific event names])], [],
	[with_libpfm=yes])
AS_IF([test "$with_libpfm" != no],
	[AC_CHECK_HEADER([perfmon/pfmlib.h],
		[AC_SEARCH_LIBS([dlopen], [dl])
		 AC_DEFINE([HAVE_LIBPFM], [1], [Whether libpfm4 is used.])],
		[AC_MSG_ERROR([libpfm4 is missing: install it, or give --without-libpfm])])])

AC_ARG_WITH([bpf],
	[AS_HELP_STRING([--without-bpf], [build without record --trace])], [], [with_bpf=yes])
AC_ARG_VAR([CLANG], [a clang that can compile for BPF])
AS_IF([test "$with_bpf" != no],
	[AC_CHECK_PROGS([CLANG], [clang])
	 AS_IF([test -z "$CLANG"], [AC_MSG_ERROR([clang is missing: install it, or give --without-bpf])])
	 PKG_CHECK_EXISTS([libbpf >= 1.0], [],
		[AC_MSG_ERROR([libbpf 1.0 or later is missing: install it, or give --without-bpf])])
	 AC_SEARCH_LIBS([dlopen], [dl])
	 AC_DEFINE([HAVE_BPF], [1], [Whether --trace is built.])
	 # clang knows no headers for the BPF target. It needs only the kernel's and libbpf's, which CC has.
	 bpf_includes=`$CC $CPPFLAGS -E -v - </dev/null 2>&1 |
		sed -n '/^#include </,/^End/s|^ \(/.*\)|-idirafter \1|p' | tr '\n' ' '`
	 AC_SUBST([BPF_INCLUDES], ["$bpf_includes `$PKG_CONFIG --cflags libbpf`"])])
AM_CONDITIONAL([WITH_BPF], [test "$with_bpf" != no])
AC_SUBST([with_bpf])
AC_SUBST([with_ncurses])
AC_SUBST([with_libpfm])

# Only the tests need cmocka; `make check` says so if it is missing.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
