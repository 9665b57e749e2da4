#include "lib/map.h"

#include "lib/mem.h"

struct map_slot {
	uint64_t key;
	size_t value;
};

static size_t home_of(uint64_t key)
{
	return (size_t)(((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static struct map_slot *slot_of(const struct map *map, uint64_t key)
{
	size_t i = home_of(key);

	while (map->slots[i & (map->cap - 1)].value && map->slots[i & (map->cap - 1)].key != key)
		i++;
	return &map->slots[i & (map->cap - 1)];
}

size_t map_get(const struct map *map, uint64_t key)
{
	return map->cap ? slot_of(map, key)->value : 0;
}

static void grow(struct map *map)
{
	const struct map old = *map;

	map->cap = old.cap ? old.cap * 2 : 16;
	map->slots = xcalloc(map->cap, sizeof(*map->slots));
	for (size_t i = 0; i < old.cap; i++)
		if (old.slots[i].value)
			*slot_of(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void map_put(struct map *map, uint64_t key, size_t value)
{
	struct map_slot *slot;

	if (map->len * 2 >= map->cap)
		grow(map);
	slot = slot_of(map, key);
	map->len += !slot->value;
	*slot = (struct map_slot){ key, value };
}

size_t map_number(struct map *map, uint64_t key)
{
	const size_t found = map_get(map, key);

	if (!found)
		map_put(map, key, map->len + 1);
	return (found ? found : map->len) - 1;
}

void map_remove(struct map *map, uint64_t key)
{
	const size_t mask = map->cap - 1;
	size_t hole;

	if (!map_get(map, key))
		return;
	hole = (size_t)(slot_of(map, key) - map->slots);
	/*
	 * A search stops at an empty slot, so each key that would be cut off moves into the hole.
	 */
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = 0;
	map->len--;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
