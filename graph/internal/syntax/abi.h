// The structures of tree-sitter 0.22 that this package reads, with names only for what it uses. The library is linked
// by go-tree-sitter, whose headers are not on the include path. TestNodesAreThoseOfTheCursor fails if the pinned
// version stops matching.

#include <stdbool.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tree-sitter lays out its leaves differently on a big-endian machine"
#endif

// Length: an extent of text, or a place in it.
typedef struct { uint32_t bytes, row, column; } length_abi;

// TSFieldMapSlice and TSFieldMapEntry: the fields of a production.
typedef struct { uint16_t first, count; } field_slice_abi;
typedef struct {
  uint16_t field;
  uint8_t place;
  bool is_inherited;
} field_entry_abi;

// TSLanguage, in ABI 14.
typedef struct {
  uint32_t version, symbol_count, other_symbol_counts[3], state_count, large_state_count, production_count, field_count;
  uint16_t max_alias_sequence_length;
  const uint16_t *parse_table, *small_parse_table;
  const uint32_t *small_parse_table_map;
  const void *actions_and_names[3];
  const field_slice_abi *field_slices;
  const field_entry_abi *field_entries;
  const void *symbol_metadata;
  const uint16_t *public_symbols;
  const void *alias_map;
  const uint16_t *alias_sequences;
  const void *lexers[3];
  uint16_t keyword_capture_token;
  const void *scanner_tables[2];
  void *(*create_scanner)(void);
  const void *scanner_functions[4];
  const void *primary_state_ids;  // ABI 13 ends before this
} language_abi;

// SubtreeHeapData: a node. Its children lie just before it in memory.
typedef struct {
  uint32_t references;
  length_abi padding, size;
  uint32_t lookahead_bytes, error_cost, child_count;
  uint16_t symbol, parse_state;
  bool visible : 1, named : 1, extra : 1;
  uint8_t other_flags[1];
  union {
    struct {
      uint32_t visible_child_count, named_child_count, visible_descendant_count;
      int32_t dynamic_precedence;
      uint16_t repeat_depth, production;
    };
    void *scanner_state;  // A leaf has this instead, and it decides where the union starts.
  };
} node_abi;

// Subtree: a pointer to a node, or else a small leaf in its place.
typedef union {
  const node_abi *node;
  struct {
    bool is_leaf : 1, visible : 1, named : 1, extra : 1;
    uint8_t symbol;
    uint16_t parse_state;
    uint8_t padding_extent[2], padding_bytes, size_bytes;
  };
} subtree_abi;

// The start of TSTree.
typedef struct {
  subtree_abi root;
  const language_abi *language;
} tree_abi;

// The start of Lexer, which is in turn the start of TSParser.
typedef struct lexer_abi {
  int32_t lookahead;
  uint16_t result_symbol;
  void (*advance)(struct lexer_abi *, bool skip);
  const void *other_methods[4];
  length_abi position, token_start, token_end;
  const void *included_ranges;
  const char *chunk;
  const void *input_and_logger[5];
  uint32_t range_count, range_index, chunk_start, chunk_size, lookahead_size;
} lexer_abi;
