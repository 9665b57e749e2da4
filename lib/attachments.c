#include "lib/attachments.h"

#include "lib/mem.h"

void *attachments_get(struct attachments *set, const struct attachment_type *type)
{
	vec_for_each(attachment, set)
		if (attachment->type == type)
			return attachment->data;
	*vec_add(set) = (struct attachment){ type, xcalloc(1, type->size) };
	return vec_last(set)->data;
}

void attachments_clear(struct attachments *set)
{
	vec_for_each(attachment, set)
		if (attachment->type->clear)
			attachment->type->clear(attachment->data);
}

void attachments_free(struct attachments *set)
{
	vec_for_each(attachment, set) {
		if (attachment->type->free)
			attachment->type->free(attachment->data);
		free(attachment->data);
	}
	vec_free(set);
}
