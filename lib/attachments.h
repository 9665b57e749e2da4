/*
 * Lets a module attach a structure of its own to a shared one, which then needs no member for it.
 * A zeroed set is empty.
 */
#ifndef LIB_ATTACHMENTS_H
#define LIB_ATTACHMENTS_H

#include <stddef.h>

/* A module defines one of these. Its address is the key. */
struct attachment_type {
	size_t size;
	const void *zeroed;	   /* `size` bytes */
	void (*clear)(void *data); /* empties it and keeps its memory; optional */
	void (*free)(void *data);  /* frees what it points to; optional */
};
#define ATTACHMENT_TYPE(type, clear, free)                                                    \
	{                                                                                     \
		sizeof(type),                                                                 \
			(const max_align_t[sizeof(type) / sizeof(max_align_t) + 1]){ { 0 } }, \
			clear, free                                                           \
	}

struct attachment {
	const struct attachment_type *type;
	void *data;
};

struct attachments {
	struct attachment *at;
	size_t len, cap;
};

/* Attaches a zeroed one if there is none. Its address does not change. */
void *attachments_get(struct attachments *set, const struct attachment_type *type);
/* Gives a zeroed one, without attaching it, if there is none. */
static inline const void *attachments_peek(const struct attachments *set,
					   const struct attachment_type *type)
{
	for (size_t i = 0; i < set->len; i++)
		if (set->at[i].type == type)
			return set->at[i].data;
	return type->zeroed;
}

void attachments_clear(struct attachments *set);
void attachments_free(struct attachments *set);

#endif
