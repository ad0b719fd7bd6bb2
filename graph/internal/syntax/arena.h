#include <stddef.h>

enum { ARENA_SMALL = 512 };

typedef struct arena_block arena_block;

typedef struct {
  arena_block *blocks;
  char *next;  // the free part of the latest chunk
  size_t left;
  void *freed[ARENA_SMALL / 8 + 1];  // by size
} arena;

// Called once, before any parse.
void arena_install(void);

// Between these, tree-sitter's memory on this thread comes from the arena. arena_end frees all of it.
void arena_begin(arena *);
void arena_end(arena *);
