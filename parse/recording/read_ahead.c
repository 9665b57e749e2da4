#include "parse/recording/read_ahead.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/stat.h>
#include <zstd.h>

/* A batch has about this much text, so that waking the thread costs little beside its work. */
#define BATCH_TEXT ((size_t)512 << 10)
#define BATCH_FRAMES 128
#define LARGEST_TEXT ((size_t)8 << 20)
/* Until a frame shows that it needs more. */
#define FIRST_READ ((size_t)128 << 10)
/* Of /proc/schedstat, roughly. */
#define SHORTEST_LINE 20
/* One is being read, and the thread has the others. */
#define NR_BATCHES 4

struct batch_frame {
	uint64_t offset; /* in the input */
	size_t packed_len, text_start, text_len;
	bool is_sound;
};

/* Frames that follow each other in the file. */
struct batch {
	VEC(struct batch_frame) frames;
	VEC(struct early_snapshot) snapshots; /* by frame; their memory is used again */
	struct buf packed, text;
	size_t next; /* the first frame that the reader has not passed */
};

struct read_ahead {
	pthread_t thread;
	ZSTD_DCtx *zstd;
	struct span_table spans;
	sem_t submitted, unpacked; /* each counts batches, and one without frames ends the thread */
	struct batch batches[NR_BATCHES];

	/* Only the reader uses these. */
	uint64_t nr_submitted, nr_received;
	struct batch *current; /* the last that it received, or NULL */
	uint64_t end;	       /* of the submitted frames, in the input */
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		continue;
}

static bool reader_has_work(struct read_ahead *ahead)
{
	int waiting;

	return sem_getvalue(&ahead->unpacked, &waiting) == 0 && waiting > 0;
}

/* Or each snapshot would keep the memory of the largest frame that it ever had. */
static void free_oversized(struct batch *batch)
{
	for (size_t i = 0; i < batch->snapshots.len; i++) {
		struct snapshot *snap = &batch->snapshots.at[i].snap;
		const size_t text_len = i < batch->frames.len ? batch->frames.at[i].text_len : 0;

		if (snap->cpus.cap + snap->domains.cap > text_len / SHORTEST_LINE)
			snapshot_free(snap);
	}
}

static void unpack_batch(struct read_ahead *ahead, struct batch *batch)
{
	struct early_snapshot *snapshot = vec_extend(&batch->snapshots, batch->frames.len);
	const char *packed = batch->packed.at;

	free_oversized(batch);
	vec_for_each(frame, &batch->frames) {
		char *text = batch->text.at + frame->text_start;

		frame->is_sound = ZSTD_decompressDCtx(ahead->zstd, text, frame->text_len, packed,
						      frame->packed_len) == frame->text_len;
		packed += frame->packed_len;
		snapshot->text.len = 0;
		/* If the reader is about to wait, it is left to parse this, which evens out the
		 * work. */
		if (frame->is_sound && reader_has_work(ahead))
			early_snapshot_parse(snapshot, (struct substr){ text, frame->text_len },
					     &ahead->spans);
		snapshot++;
	}
}

static void *unpack_batches(void *context)
{
	struct read_ahead *ahead = context;

	for (size_t i = 0;; i = (i + 1) % NR_BATCHES) {
		wait_for(&ahead->submitted);
		if (!ahead->batches[i].frames.len)
			return NULL;
		unpack_batch(ahead, &ahead->batches[i]);
		sem_post(&ahead->unpacked);
	}
}

/* Gives the whole frame at that offset, or nothing. Errors are left for the reader to meet. */
static struct substr frame_at(struct stream *stream, uint64_t offset)
{
	const size_t start = (size_t)(offset - stream->offset);
	struct error ignored;

	for (size_t want = FIRST_READ; want <= LARGEST_TEXT; want *= 2) {
		const struct substr bytes = stream_peek(stream);
		const size_t len =
			ZSTD_findFrameCompressedSize(bytes.at + start, bytes.len - start);

		if (!ZSTD_isError(len))
			return (struct substr){ bytes.at + start, len };
		if (stream_fill(stream, start + want, &ignored) < 0)
			break;
	}
	return (struct substr){ "", 0 };
}

/* Returns false if the next frame is not one for the thread. */
static bool submit_batch(struct read_ahead *ahead, struct stream *stream)
{
	struct batch *batch = &ahead->batches[ahead->nr_submitted % NR_BATCHES];
	size_t text_len = 0;

	batch->frames.len = batch->packed.len = batch->next = 0;
	while (text_len + batch->packed.len < BATCH_TEXT && batch->frames.len < BATCH_FRAMES) {
		const struct substr packed = frame_at(stream, ahead->end);
		const unsigned long long len = ZSTD_getFrameContentSize(packed.at, packed.len);

		if (len > LARGEST_TEXT) /* as are zstd's values for an error or an unknown size */
			break;
		*vec_add(&batch->frames) =
			(struct batch_frame){ ahead->end, packed.len, text_len, (size_t)len };
		buf_add(&batch->packed, packed.at, packed.len);
		ahead->end += packed.len;
		text_len += (size_t)len;
	}
	if (!batch->frames.len)
		return false;
	/* The parser of a snapshot reads the byte after a line. */
	buf_room(&batch->text, text_len + 1)[text_len] = '\0';
	ahead->nr_submitted++;
	sem_post(&ahead->submitted);
	return true;
}

static void receive_batch(struct read_ahead *ahead)
{
	wait_for(&ahead->unpacked);
	ahead->current = &ahead->batches[ahead->nr_received++ % NR_BATCHES];
}

/* Passes the frames before that offset. Gives NULL if none is left. */
static const struct batch_frame *first_from(struct read_ahead *ahead, uint64_t offset)
{
	for (;;) {
		struct batch *batch = ahead->current;

		for (; batch && batch->next < batch->frames.len; batch->next++)
			if (batch->frames.at[batch->next].offset >= offset)
				return &batch->frames.at[batch->next];
		if (ahead->nr_received == ahead->nr_submitted)
			return NULL;
		receive_batch(ahead);
	}
}

bool read_ahead_take(struct read_ahead *ahead, struct stream *stream, struct substr *text,
		     struct early_snapshot **snapshot)
{
	const uint64_t received = ahead->nr_received;
	const struct batch_frame *frame = first_from(ahead, stream->offset);

	if (!frame)
		ahead->end = stream->offset + frame_at(stream, stream->offset).len;
	while ((!frame || ahead->nr_received != received) &&
	       ahead->nr_submitted - ahead->nr_received < NR_BATCHES - 1 &&
	       ahead->end - stream->offset <= stream_peek(stream).len &&
	       submit_batch(ahead, stream))
		continue;
	if (!frame || frame->offset != stream->offset || !frame->is_sound)
		return false;
	*text = (struct substr){ ahead->current->text.at + frame->text_start, frame->text_len };
	*snapshot = &ahead->current->snapshots.at[ahead->current->next];
	return true;
}

struct read_ahead *read_ahead_new(const struct stream *stream)
{
	struct read_ahead *ahead;
	sigset_t all, mask;
	struct stat file;
	cpu_set_t cpus;
	int error;

	/* A pipe may have nothing more yet. The call fails on a machine of more CPUs than fit. */
	if (fstat(stream->fd, &file) < 0 || !S_ISREG(file.st_mode) ||
	    (sched_getaffinity(0, sizeof(cpus), &cpus) == 0 && CPU_COUNT(&cpus) == 1))
		return NULL;
	ahead = xcalloc(1, sizeof(*ahead));
	ahead->zstd = mem_must(ZSTD_createDCtx());
	sem_init(&ahead->submitted, 0, 0);
	sem_init(&ahead->unpacked, 0, 0);
	/* Signals are for the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	error = pthread_create(&ahead->thread, NULL, unpack_batches, ahead);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (!error)
		return ahead;
	ZSTD_freeDCtx(ahead->zstd);
	free(ahead);
	return NULL;
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	ahead->batches[ahead->nr_submitted % NR_BATCHES].frames.len = 0;
	sem_post(&ahead->submitted);
	pthread_join(ahead->thread, NULL);
	array_for_each(batch, ahead->batches) {
		vec_for_each(snapshot, &batch->snapshots)
			snapshot_free(&snapshot->snap);
		vec_free(&batch->snapshots);
		vec_free(&batch->frames);
		buf_free(&batch->packed);
		buf_free(&batch->text);
	}
	span_table_free(&ahead->spans);
	ZSTD_freeDCtx(ahead->zstd);
	free(ahead);
}
