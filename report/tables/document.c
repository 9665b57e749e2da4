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

struct block_item *document_add_item(struct document *document, enum block_kind kind,
				     const char *label)
{
	if (!document->blocks.len || vec_last(&document->blocks)->kind != kind)
		document_add(document, kind);
	return block_add_item(vec_last(&document->blocks), label);
}

void document_add_all_notes(struct document *document, const struct notes *notes)
{
	struct block *block = document_add(document, BLOCK_NOTES);

	vec_for_each(note, notes)
		notes_copy(&block->notes, note);
}

void document_free(struct document *document)
{
	vec_for_each(block, &document->blocks) {
		vec_for_each(item, &block->items) {
			free(item->label);
			free(item->text);
			vec_free(&item->cells);
			vec_free(&item->sides);
		}
		vec_free(&block->items);
		free(block->title);
		free(block->subtitle);
		table_free(&block->table);
		vec_free(&block->columns);
		vec_free(&block->spare);
		grid_free(&block->grid);
		vec_free(&block->parts);
		notes_free(&block->notes);
	}
	vec_free(&document->blocks);
	vec_free(&document->sides);
}
