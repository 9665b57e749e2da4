/* Numbers as people read them. Each gives a short string by value, for use within a statement. */
#ifndef LIB_HUMAN_H
#define LIB_HUMAN_H

#include <stdint.h>

struct human {
	char text[40];
};

struct human human_count(uint64_t count);  /* 12,345,678 */
struct human human_whole(double count);	   /* the same, rounded */
struct human human_real(double number);	   /* 0.05, 1.25, 123, 12,345, 12.3M */
struct human human_precise(double number); /* 0.150, 12.35, 12,345,678 */
struct human human_time(double ns);	   /* 350 ns, 9.28 ms, 13.54 s */
struct human human_percent(double percent);

#endif
