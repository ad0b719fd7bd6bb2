// Gives a grammar's scanner its memory, in place of a `create` function that allocates too little.

#include <stdlib.h>

#include "flatten.h"

// tree-sitter's TSLanguage in ABI 14, with names only for what is used here.
typedef struct {
  uint32_t counts[9];
  uint16_t max_alias_sequence_length;
  const void *tables_and_lexers[15];
  uint16_t keyword_capture_token;
  const void *scanner_tables[2];
  void *(*create_scanner)(void);
  const void *rest[5];
} language_abi;

static void *create_scanner(void) { return calloc(1, 256); }

// The copy is made once for a grammar, and is never freed.
void *flat_with_scanner_state(const void *language) {
  language_abi *copy = malloc(sizeof *copy);
  if (!copy) abort();
  *copy = *(const language_abi *)language;
  copy->create_scanner = create_scanner;
  return copy;
}
