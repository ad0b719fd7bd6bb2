// Parses a text and copies its tree to a flat array, so that Go crosses into C once per file.

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "arena.h"
#include "flatten.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

#ifdef __GLIBC__
#include <malloc.h>
// glibc would give each thread that Go happens to parse on an arena, each keeping the memory of its largest tree.
// It would also hand each tree's memory back to the system, only to fault it in again for the next file.
void flat_limit_arenas(int count) {
  mallopt(M_ARENA_MAX, count);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
}
#else
void flat_limit_arenas(int count) { (void)count; }
#endif

// The part of tree-sitter's ABI that is used here. The library itself is linked by go-tree-sitter, whose headers
// are not on the include path; TestTreeShape fails if the pinned version stops matching.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void *ts_tree_copy(const void *);
void ts_tree_delete(void *);
void ts_tree_edit(void *, const flat_edit *);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_has_error(TSNode);
uint32_t ts_language_field_count(const void *);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

static void flatten(TSNode root, uint32_t max_depth, flat_tree *out) {
  uint32_t capacity = ts_node_descendant_count(root), count = 0, depth = 0;
  flat_node *nodes = malloc(sizeof(flat_node) * capacity);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  int32_t parent = -1;
  out->status = nodes ? FLAT_OK : FLAT_NO_MEMORY;
  while (out->status == FLAT_OK && count < capacity) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    nodes[count] = (flat_node){ts_node_symbol(node), ts_tree_cursor_current_field_id(&cursor),
                               ts_node_start_byte(node), ts_node_end_byte(node), count + 1, parent};
    count++;
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = count - 1;
      if (++depth > max_depth) out->status = FLAT_TOO_DEEP;
      continue;
    }
    while (parent >= 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      nodes[parent].after = count;
      parent = nodes[parent].parent;
      depth--;
    }
    if (parent < 0) break;
  }
  for (; parent >= 0; parent = nodes[parent].parent) nodes[parent].after = count;
  ts_tree_cursor_delete(&cursor);
  out->nodes = nodes;
  out->count = count;
}

// Returns the processor time that this thread has used, in microseconds, or 0 where the platform does not say.
static uint64_t thread_micros(void) {
#if defined(_WIN32)
  FILETIME created, exited, kernel, user;  // in tenths of a microsecond
  if (GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user)) {
    return ((uint64_t)user.dwHighDateTime << 32 | user.dwLowDateTime) / 10 + 1;
  }
#elif defined(CLOCK_THREAD_CPUTIME_ID)
  struct timespec now;
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0) return (uint64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000 + 1;
#endif
  return 0;
}

// Parses until the thread has used that much processor time. tree-sitter's own timeout follows the wall clock, which
// also runs while the process is suspended. A parse that it halts resumes when it is called again.
static void *parse_within(void *parser, const void *old, const char *text, uint32_t size, uint64_t micros) {
  uint64_t start = thread_micros(), used = 0;
  do {
    ts_parser_set_timeout_micros(parser, micros - used);
    void *tree = ts_parser_parse_string(parser, old, text, size);
    if (tree || start == 0) return tree;
    used = thread_micros() - start;
  } while (used < micros);
  return NULL;
}

static void *parse(const void *language, const void *old, const char *text, uint32_t size, uint64_t micros) {
  void *parser = ts_parser_new();
  void *tree = ts_parser_set_language(parser, language) ? parse_within(parser, old, text, size, micros) : NULL;
  ts_parser_delete(parser);  // a scanner may hold memory of its own
  return tree;
}

static flat_tree flattened(const void *tree, uint32_t max_depth) {
  flat_tree out = {.status = FLAT_TOO_SLOW};
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    out.has_error = ts_node_has_error(root);
    flatten(root, max_depth, &out);
  }
  return out;
}

flat_tree flat_parse(const void *language, const char *text, uint32_t size, uint64_t micros, uint32_t max_depth) {
  arena memory;
  arena_begin(&memory);
  flat_tree out = flattened(parse(language, NULL, text, size, micros), max_depth);
  arena_end(&memory);
  return out;
}

flat_tree flat_reparse(const void *language, const char *text, uint32_t size, uint64_t micros, uint32_t max_depth,
                       const void *earlier, flat_edit edit, void **kept) {
  void *old = earlier ? ts_tree_copy(earlier) : NULL;
  if (old) ts_tree_edit(old, &edit);
  void *tree = parse(language, old, text, size, micros);
  ts_tree_delete(old);
  if (earlier && tree && ts_node_has_error(ts_tree_root_node(tree))) {
    ts_tree_delete(tree);  // How the parser recovers depends on what it reused.
    return flat_parse(language, text, size, micros, max_depth);
  }
  flat_tree out = flattened(tree, max_depth);
  if (out.status == FLAT_OK && !out.has_error) {
    *kept = tree;
  } else {
    ts_tree_delete(tree);
  }
  return out;
}

void flat_forget(void *tree) { ts_tree_delete(tree); }

uint32_t flat_field_count(const void *language) { return ts_language_field_count(language); }
