// Copies a tree to a flat array, so that Go crosses into C once per file. It gives the nodes that tree-sitter's cursor
// would, in half the time: the cursor finds each node's siblings, alias and field anew at every step.

#include <stdlib.h>

#include "abi.h"
#include "flatten.h"

enum { ERROR_SYMBOL = UINT16_MAX };

// A frame is a node whose children are being copied. The grammar may hide it, and then they count as its parent's.
typedef struct {
  const subtree_abi *next, *end;
  uint32_t offset;      // where the next child's padding starts
  uint16_t production;  // the rule that made the node, which says what aliases and fields its children have
  uint16_t place;       // of the next child in that rule; a comment has none
  uint16_t field;       // of a hidden node, whose children inherit it
  int32_t parent;       // the flat node that gets the children
  uint32_t depth;       // of the children
} frame;

// A child is what a leaf and a node have in common.
typedef struct {
  uint32_t padding, size;
  uint16_t symbol;
  bool visible, extra, has_children;
} child;

static inline child child_of(subtree_abi tree) {
  if (tree.is_leaf) return (child){tree.padding_bytes, tree.size_bytes, tree.symbol, tree.visible, tree.extra, false};
  const node_abi *n = tree.node;
  return (child){n->padding.bytes, n->size.bytes, n->symbol, n->visible, n->extra, n->child_count && n->visible_child_count};
}

static inline frame frame_of(const node_abi *node, uint32_t offset, uint16_t field, int32_t parent, uint32_t depth) {
  const subtree_abi *end = (const subtree_abi *)node;
  return (frame){end - node->child_count, end, offset, node->production, 0, field, parent, depth};
}

static inline uint16_t public_symbol(const language_abi *language, uint16_t symbol) {
  return symbol == ERROR_SYMBOL ? symbol : language->public_symbols[symbol];
}

// Returns the symbol that a rule gives its next child in place of the child's own, or 0.
static inline uint16_t next_alias(const language_abi *language, const frame *f) {
  return f->production ? language->alias_sequences[f->production * language->max_alias_sequence_length + f->place] : 0;
}

static inline uint16_t next_field(const language_abi *language, const frame *f) {
  if (language->field_count == 0) return 0;
  field_slice_abi slice = language->field_slices[f->production];
  for (const field_entry_abi *e = language->field_entries + slice.first, *end = e + slice.count; e < end; e++) {
    if (e->place == f->place && !e->is_inherited) return e->field;
  }
  return f->field;
}

// Appends all that the root holds to out, which has room for so many nodes. It returns a status.
static int add_descendants(const tree_abi *tree, uint32_t room, uint32_t max_depth, flat_tree *out) {
  frame f = frame_of(tree->root.node, 0, 0, 0, 1), *outer = NULL;
  size_t outer_count = 0, outer_room = 0;
  int status = FLAT_OK;
  while (f.next < f.end || outer_count > 0) {
    if (f.next == f.end) {
      out->nodes[f.parent].after = out->count;
      f = outer[--outer_count];
      continue;
    }
    subtree_abi subtree = *f.next++;
    child c = child_of(subtree);
    uint16_t alias = 0, field = 0;
    if (!c.extra) {
      alias = next_alias(tree->language, &f);
      field = next_field(tree->language, &f);
      f.place++;
    }
    uint32_t offset = f.offset, depth = f.depth;
    int32_t parent = f.parent;
    f.offset += c.padding + c.size;
    if ((c.visible || alias) && out->count < room) {
      if (depth++ > max_depth) {
        status = FLAT_TOO_DEEP;
        break;
      }
      uint16_t symbol = public_symbol(tree->language, alias ? alias : c.symbol);
      out->nodes[out->count] = (flat_node){symbol, field, offset + c.padding, f.offset, out->count + 1, parent};
      parent = out->count++;
      field = 0;
    }
    if (!c.has_children) continue;
    if (outer_count == outer_room) {
      outer_room = 2 * outer_room + 256;
      frame *grown = realloc(outer, outer_room * sizeof *outer);
      if (!grown) {
        status = FLAT_NO_MEMORY;
        break;
      }
      outer = grown;
    }
    outer[outer_count++] = f;
    f = frame_of(subtree.node, offset, field, parent, depth);
  }
  out->nodes[0].after = out->count;
  free(outer);
  return status;
}

flat_tree flat_copy(const void *parsed, uint32_t max_depth) {
  const tree_abi *tree = parsed;
  child root = child_of(tree->root);
  uint32_t room = 1 + (root.has_children ? tree->root.node->visible_descendant_count : 0);
  flat_tree out = {.nodes = malloc(room * sizeof(flat_node))};
  if (!out.nodes) return (flat_tree){.status = FLAT_NO_MEMORY};
  out.nodes[out.count++] = (flat_node){public_symbol(tree->language, root.symbol), 0, root.padding, root.padding + root.size, 1, -1};
  if (root.has_children) out.status = add_descendants(tree, room, max_depth, &out);
  return out;
}
