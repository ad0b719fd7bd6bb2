// An allocator for tree-sitter that lives for one parse. A tree is millions of small nodes: taking them from chunks,
// and dropping the chunks instead of walking the tree to free it, saves about a fifth of the parse.

#include <stdlib.h>
#include <string.h>

#include "arena.h"

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum { CHUNK = 1 << 16, WORD = sizeof(size_t) < 8 ? 8 : sizeof(size_t) };

// A block is a chunk, or one large allocation.
struct arena_block { arena_block *next, *previous; };

// Outside a parse there is no arena, and the C library serves.
static __thread arena *current;

static char *new_block(arena *a, size_t size) {
  arena_block *block = malloc(sizeof *block + size);
  if (!block) abort();  // as tree-sitter's own allocator does
  *block = (arena_block){a->blocks, NULL};
  if (a->blocks) a->blocks->previous = block;
  a->blocks = block;
  return (char *)(block + 1);
}

// Each allocation follows a word that holds its size.
static size_t *size_of(void *p) { return (size_t *)((char *)p - WORD); }

static void *arena_malloc(size_t size) {
  arena *a = current;
  if (!a) return malloc(size);
  size = size ? (size + 7) & ~(size_t)7 : 8;
  char *p;
  if (size > ARENA_SMALL) {
    p = new_block(a, WORD + size) + WORD;
  } else if ((p = a->freed[size / 8])) {
    a->freed[size / 8] = *(void **)p;
  } else {
    if (a->left < WORD + size) a->next = new_block(a, a->left = CHUNK);
    p = a->next + WORD;
    a->next += WORD + size;
    a->left -= WORD + size;
  }
  *size_of(p) = size;
  return p;
}

static void arena_free(void *p) {
  arena *a = current;
  if (!a || !p) {
    free(p);
  } else if (*size_of(p) <= ARENA_SMALL) {
    *(void **)p = a->freed[*size_of(p) / 8];
    a->freed[*size_of(p) / 8] = p;
  } else {
    arena_block *block = (arena_block *)size_of(p) - 1;
    *(block->previous ? &block->previous->next : &a->blocks) = block->next;
    if (block->next) block->next->previous = block->previous;
    free(block);
  }
}

static void *arena_calloc(size_t count, size_t size) {
  return current ? memset(arena_malloc(count * size), 0, count * size) : calloc(count, size);
}

static void *arena_realloc(void *p, size_t size) {
  if (!current) return realloc(p, size);
  if (p && size <= *size_of(p)) return p;
  void *grown = arena_malloc(size);
  if (p) memcpy(grown, p, *size_of(p));
  arena_free(p);
  return grown;
}

void arena_install(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

void arena_begin(arena *a) {
  memset(a, 0, sizeof *a);
  current = a;
}

void arena_end(arena *a) {
  current = NULL;
  for (arena_block *block = a->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
}
