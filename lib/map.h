/* A hash table from 64-bit keys to numbers other than zero. A zeroed one is empty. */
#ifndef LIB_MAP_H
#define LIB_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t len, cap;
};

/* Gives 0 for a key that is not there. */
size_t map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, size_t value);
/* Numbers the keys from 0, as they first come. The map must have no other use. */
size_t map_number(struct map *map, uint64_t key);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);
#define AUTO_MAP __attribute__((cleanup(map_free)))

/* The address of a key's item, which is appended zeroed if the key is new. */
#define vec_by_key(v, map, key)                                  \
	__extension__({                                          \
		const size_t number_ = map_number((map), (key)); \
		&vec_extend((v), number_ + 1)[number_];          \
	})

#endif
