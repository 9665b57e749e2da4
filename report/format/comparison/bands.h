/* A comparison that is too wide becomes several grids. Each starts with the first side. */
#ifndef REPORT_FORMAT_COMPARISON_BANDS_H
#define REPORT_FORMAT_COMPARISON_BANDS_H

#include "report/tables/document.h"

/* The sides of one grid: side 0, and those from `first` to before `end`. */
struct band {
	size_t first, end;
};

static inline size_t band_next(struct band band, size_t side)
{
	return side ? side + 1 : band.first;
}

typedef void band_filler(struct block *block, struct band band, const void *context);

size_t band_width(struct band band, band_filler *fill, const void *context);
/* Each has as many sides as fit. `title` may be NULL. */
void document_add_bands(struct document *document, size_t sides, const char *title,
			band_filler *fill, const void *context);

#endif
