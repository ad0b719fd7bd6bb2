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

flat_tree flat_parse(const void *language, const char *text, uint32_t size, uint64_t micros, uint32_t max_depth);
uint32_t flat_field_count(const void *language);
void flat_limit_arenas(int count);
void *flat_with_scanner_state(const void *language);
