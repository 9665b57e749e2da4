#include "report/tables/document.h"

struct block *document_add(struct document *document, enum block_kind kind)
{
	struct block *block = vec_add(&document->blocks);

	block->kind = kind;
	block->topic = document->topic;
	return block;
}

struct block_item *block_add_item(struct block *block, const char *label)
{
	struct block_item *item = vec_add(&block->items);

	item->label = xstrdup(label);
	return item;
}

void document_free(struct document *document)
{
	vec_for_each(block, &document->blocks) {
		vec_for_each(item, &block->items) {
			free(item->label);
			free(item->text);
			vec_free(&item->cells);
		}
		vec_free(&block->items);
		free(block->title);
		free(block->subtitle);
		table_free(&block->table);
		vec_free(&block->columns);
		vec_free(&block->spare);
	}
	vec_free(&document->blocks);
}
