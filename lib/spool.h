/*
 * A list of records that is added to at its end, and takes little memory however long it grows.
 *
 * Past the first few megabytes, records are compressed in blocks, which go to a nameless file in
 * $TMPDIR. If that cannot be written, they stay in memory. A zeroed spool is empty.
 */
#ifndef LIB_SPOOL_H
#define LIB_SPOOL_H

#include "lib/text.h"

struct spool {
	uint64_t len;	     /* records */
	uint64_t first;	     /* the number of the first that has not been forgotten */
	struct buf tail;     /* the latest records, not yet in a block */
	uint64_t tail_first; /* the number of the first of them */
	VEC(struct spool_block) blocks;
	size_t plain_bytes;
	int fd;
	bool has_file;
	uint64_t file_size;
	struct ZSTD_CCtx_s *zstd;
};

void spool_add(struct spool *spool, const void *record, size_t len);
/* Gives back the room of the records before this one, which must not be read again. */
void spool_forget(struct spool *spool, uint64_t number);
void spool_free(struct spool *spool);

/* Start with only `spool` set. The spool must not be added to while it is in use. */
struct spool_reader {
	const struct spool *spool;
	struct buf block, packed;
	struct substr rest;
	struct ZSTD_DCtx_s *zstd;
	uint64_t next; /* the number of the record that `rest` starts with */
};

/*
 * Gives a record, aligned for any 64-bit type and valid until the next call. Reading in order is
 * fast; going back costs a block's decompression.
 */
struct substr spool_read(struct spool_reader *reader, uint64_t number);
void spool_reader_free(struct spool_reader *reader);
#define AUTO_SPOOL_READER __attribute__((cleanup(spool_reader_free)))

#endif
