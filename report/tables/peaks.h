/*
 * Each CPU's worst samples, for a heat map. A run has more samples than a map has columns, and a
 * column's mean would hide one bad sample. So a column keeps its worst, in bounded memory.
 */
#ifndef REPORT_TABLES_PEAKS_H
#define REPORT_TABLES_PEAKS_H

#include "report/tables/cpu_load.h"

/* A map has at most so many rows, and so many cells. */
#define MOST_PEAK_ROWS 512
#define MOST_PEAK_CELLS 32768

enum peak_kind { PEAK_WAITING, PEAK_BUSY, NR_PEAK_KINDS };

/* One CPU in one interval. */
struct peak {
	struct value values[NR_PEAK_KINDS]; /* as in struct cpu_load */
	float rank;			    /* of the kind that it is the peak of */
	uint32_t interval;
	bool is_displaced;  /* some of its waiting may be of the interval before, or after */
	bool lacks_samples; /* another had no exact value, and may have been worse */
};

struct cpu_peaks {
	struct peak of[NR_PEAK_KINDS];
};

struct peak_column {
	struct cpu_peaks *at; /* by CPU */
	size_t len, cap;
};

/* A zeroed one is empty. */
struct peaks {
	VEC(struct peak_column) columns;
	uint64_t intervals, stride; /* in all, and in a column */
	struct spool moments;	    /* of each sample */
};

/* The interval is from the mark to the account's latest sample. */
void peaks_add(struct peaks *peaks, const struct account *account, const struct columns *columns,
	       const struct cells *mark);
/* The worst of some CPUs in a column. Its value is absent if none has any. Gives its CPU. */
uint32_t peaks_find(const struct peaks *peaks, size_t column, enum peak_kind kind,
		    const uint32_t *cpus, size_t count, struct peak *worst);
/* Interval i is from sample i to sample i + 1. */
struct moment peaks_moment(const struct peaks *peaks, uint64_t sample);
void peaks_free(struct peaks *peaks);

#endif
