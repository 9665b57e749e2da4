#include "report/format/comparison/bands.h"

size_t band_width(struct band band, band_filler *fill, const void *context)
{
	AUTO_DOCUMENT struct document trial = { 0 };
	struct block *block = document_add(&trial, BLOCK_GRID);

	fill(block, band, context);
	return grid_width(&block->grid);
}

void document_add_bands(struct document *document, size_t sides, const char *title,
			band_filler *fill, const void *context)
{
	struct band band = { 1, 1 };

	do {
		struct block *block;

		band = (struct band){ band.end,
				      document->width ? MIN(band.end + 1, sides) : sides };
		while (band.end < sides && band_width((struct band){ band.first, band.end + 1 },
						      fill, context) <= document->width)
			band.end++;
		block = document_add(document, BLOCK_GRID);
		block->title = title ? xstrdup(title) : NULL;
		fill(block, band, context);
	} while (band.end < sides);
}
