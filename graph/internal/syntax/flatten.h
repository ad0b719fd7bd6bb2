#include <stdint.h>

// One node in preorder. Its subtree ends just before the node at index `after`.
typedef struct {
  uint16_t symbol, field;
  int32_t start, end, after, parent;
} flat_node;

enum { FLAT_OK, FLAT_TOO_SLOW, FLAT_TOO_DEEP, FLAT_NO_MEMORY };

// The caller frees nodes.
typedef struct {
  flat_node *nodes;
  uint32_t count;
  int status, has_error;
} flat_tree;

// Copies a tree of tree-sitter's. It leaves has_error to the caller.
flat_tree flat_copy(const void *tree, uint32_t max_depth);

flat_tree flat_parse(const void *language, const char *text, uint32_t size, uint64_t micros, uint32_t max_depth);
// A change of text, laid out as tree-sitter's TSInputEdit. A point is a row and a column.
typedef struct {
  uint32_t start, old_end, new_end;
  uint32_t start_point[2], old_end_point[2], new_end_point[2];
} flat_edit;

// Parses with the help of an earlier tree, which may be NULL and stays as it is. If the text has no error, *kept
// receives its tree, which the caller frees with flat_forget.
flat_tree flat_reparse(const void *language, const char *text, uint32_t size, uint64_t micros, uint32_t max_depth,
                       const void *earlier, flat_edit edit, void **kept);
void flat_forget(void *tree);

uint32_t flat_field_count(const void *language);
void flat_limit_arenas(int count);
void *flat_with_scanner_state(const void *language);
void *flat_with_full_table(const void *language);
