#include "lib/spool.h"

#include <unistd.h>
#include <zstd.h>

#include "lib/fatal.h"
#include "lib/fd.h"

/* Small, because a sorted table reads its records in any order. */
#define BLOCK_SIZE ((size_t)8 << 10)
/* So much is kept as it is, which spares most runs the compression and the file. */
#define PLAIN_LIMIT ((size_t)3 << 20)
/* A negative level leaves out the Huffman tables, which cost most of the time for a small block. */
#define LEVEL (-1)

struct spool_block {
	uint64_t first;		  /* its first record's number */
	size_t size, packed_size; /* the second is 0 if it is not compressed */
	char *memory;		  /* NULL if it is in the file */
	uint64_t offset;
};

static size_t padded(size_t len)
{
	return (len + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

static bool write_to_file(struct spool *spool, struct spool_block *block, const char *packed)
{
	if (!spool->has_file) {
		spool->fd = fd_temporary();
		spool->has_file = spool->fd >= 0;
	}
	if (!spool->has_file || pwrite(spool->fd, packed, block->packed_size,
				       (off_t)spool->file_size) != (ssize_t)block->packed_size)
		return false;
	block->offset = spool->file_size;
	spool->file_size += block->packed_size;
	return true;
}

static void pack_tail(struct spool *spool, struct spool_block *block)
{
	const size_t bound = ZSTD_compressBound(spool->tail.len);
	AUTO_FREE char *packed = mem_must(malloc(bound));

	if (!spool->zstd)
		spool->zstd = mem_must(ZSTD_createCCtx());
	block->packed_size = ZSTD_compressCCtx(spool->zstd, packed, bound, spool->tail.at,
					       spool->tail.len, LEVEL);
	/* With room for the worst case, only a lack of memory can fail it. */
	if (ZSTD_isError(block->packed_size))
		fatal("out of memory");
	if (!write_to_file(spool, block, packed))
		block->memory = xmemdup(packed, block->packed_size, 1);
}

static void end_block(struct spool *spool)
{
	struct spool_block block = { spool->tail_first, spool->tail.len };

	if (spool->plain_bytes + block.size <= PLAIN_LIMIT) {
		block.memory = mem_must(realloc(buf_take(&spool->tail), block.size));
		spool->plain_bytes += block.size;
	} else {
		pack_tail(spool, &block);
	}
	*vec_add(&spool->blocks) = block;
	spool->tail.len = 0;
	spool->tail_first = spool->len;
}

void spool_add(struct spool *spool, const void *record, size_t len)
{
	const uint64_t prefix = len;

	if (spool->tail.len >= BLOCK_SIZE)
		end_block(spool);
	buf_room(&spool->tail, sizeof(prefix) + padded(len));
	buf_add(&spool->tail, &prefix, sizeof(prefix));
	buf_add(&spool->tail, record, len);
	buf_fill(&spool->tail, '\0', padded(len) - len);
	spool->len++;
}

/* Once most of the file is forgotten, the rest moves to its start, and cannot overlap itself. */
static void shrink_file(struct spool *spool)
{
	uint64_t start = spool->file_size;
	AUTO_BUF struct buf packed = { 0 };

	vec_for_each(block, &spool->blocks)
		start = block->memory ? start : MIN(start, block->offset);
	if (start <= spool->file_size / 2)
		return;
	vec_for_each(block, &spool->blocks) {
		const ssize_t size = (ssize_t)block->packed_size;

		if (block->memory)
			continue;
		if (pread(spool->fd, buf_room(&packed, block->packed_size), block->packed_size,
			  (off_t)block->offset) != size ||
		    pwrite(spool->fd, packed.at, block->packed_size,
			   (off_t)(block->offset - start)) != size)
			return;
	}
	vec_for_each(block, &spool->blocks)
		block->offset -= block->memory ? 0 : start;
	spool->file_size -= start;
	(void)!ftruncate(spool->fd, (off_t)spool->file_size);
}

void spool_forget(struct spool *spool, uint64_t number)
{
	struct spool_block *blocks = spool->blocks.at;
	size_t gone = 0;

	spool->first = number;
	for (;
	     gone < spool->blocks.len &&
	     (gone + 1 < spool->blocks.len ? blocks[gone + 1].first : spool->tail_first) <= number;
	     gone++) {
		spool->plain_bytes -= blocks[gone].packed_size ? 0 : blocks[gone].size;
		free(blocks[gone].memory);
	}
	if (!gone)
		return;
	spool->blocks.len -= gone;
	memmove(blocks, blocks + gone, spool->blocks.len * sizeof(*blocks));
	shrink_file(spool);
}

void spool_free(struct spool *spool)
{
	vec_for_each(block, &spool->blocks)
		free(block->memory);
	vec_free(&spool->blocks);
	buf_free(&spool->tail);
	ZSTD_freeCCtx(spool->zstd);
	if (spool->has_file)
		close(spool->fd);
	*spool = (struct spool){ 0 };
}

static const struct spool_block *block_holding(const struct spool *spool, uint64_t number)
{
	size_t low = 0, high = spool->blocks.len;

	while (high - low > 1) {
		const size_t middle = (low + high) / 2;

		if (spool->blocks.at[middle].first <= number)
			low = middle;
		else
			high = middle;
	}
	return &spool->blocks.at[low];
}

static void unpack_block(struct spool_reader *reader, const struct spool_block *block)
{
	char *const packed =
		block->memory ? block->memory : buf_room(&reader->packed, block->packed_size);

	if (!reader->zstd)
		reader->zstd = mem_must(ZSTD_createDCtx());
	if ((!block->memory && pread(reader->spool->fd, packed, block->packed_size,
				     (off_t)block->offset) != (ssize_t)block->packed_size) ||
	    ZSTD_decompressDCtx(reader->zstd, buf_room(&reader->block, block->size), block->size,
				packed, block->packed_size) != block->size)
		fatal("cannot read back a temporary file in $TMPDIR");
}

static void open_block(struct spool_reader *reader, const struct spool_block *block)
{
	if (block->packed_size)
		unpack_block(reader, block);
	reader->rest = (struct substr){ block->packed_size ? reader->block.at : block->memory,
					block->size };
	reader->next = block->first;
}

struct substr spool_read(struct spool_reader *reader, uint64_t number)
{
	const struct spool *spool = reader->spool;
	struct substr record;

	if (!reader->rest.len || number != reader->next) {
		if (number < spool->tail_first) {
			open_block(reader, block_holding(spool, number));
		} else {
			reader->rest = substr_of_buf(&spool->tail);
			reader->next = spool->tail_first;
		}
	}
	do {
		uint64_t len;

		memcpy(&len, reader->rest.at, sizeof(len));
		record = (struct substr){ reader->rest.at + sizeof(len), (size_t)len };
		reader->rest = substr_from(reader->rest, sizeof(len) + padded(record.len));
	} while (reader->next++ < number);
	return record;
}

void spool_reader_free(struct spool_reader *reader)
{
	buf_free(&reader->block);
	buf_free(&reader->packed);
	ZSTD_freeDCtx(reader->zstd);
}
