// Runs tree-sitter's parser on a text, within a limit of time.

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "abi.h"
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

// The part of tree-sitter's API that is used here.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void *ts_tree_copy(const void *);
void ts_tree_delete(void *);
void ts_tree_edit(void *, const flat_edit *);
TSNode ts_tree_root_node(const void *);
bool ts_node_has_error(TSNode);

// tree-sitter's own way to move its lexer on by a character.
static __thread void (*advance_fully)(lexer_abi *, bool);

// Moves the lexer on. Its own method allows for logs, ranges and encodings at every character. This one takes the step
// from one ASCII character to another itself, and leaves the rest to that.
static void advance(lexer_abi *lexer, bool skip) {
  uint32_t next = lexer->position.bytes + 1 - lexer->chunk_start;
  if (lexer->lookahead_size != 1 || next >= lexer->chunk_size || lexer->chunk[next] & 0x80) {
    advance_fully(lexer, skip);
    return;
  }
  length_abi at = lexer->position;
  at = lexer->lookahead == '\n' ? (length_abi){at.bytes + 1, at.row + 1, 0} : (length_abi){at.bytes + 1, at.row, at.column + 1};
  lexer->position = at;
  if (skip) lexer->token_start = at;
  lexer->lookahead = lexer->chunk[next];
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
  lexer_abi *lexer = parser;
  advance_fully = lexer->advance;
  lexer->advance = advance;
  void *tree = ts_parser_set_language(parser, language) ? parse_within(parser, old, text, size, micros) : NULL;
  ts_parser_delete(parser);  // a scanner may hold memory of its own
  return tree;
}

static flat_tree flattened(const void *tree, uint32_t max_depth) {
  if (!tree) return (flat_tree){.status = FLAT_TOO_SLOW};
  flat_tree out = flat_copy(tree, max_depth);
  out.has_error = ts_node_has_error(ts_tree_root_node(tree));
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
