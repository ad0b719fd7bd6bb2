// Makes altered copies of a grammar. Each is made once, and is never freed.

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"
#include "flatten.h"

uint32_t flat_field_count(const void *language) { return ((const language_abi *)language)->field_count; }

static language_abi *copy_of(const language_abi *language) {
  language_abi *copy = calloc(1, sizeof *copy);
  if (!copy) abort();
  return memcpy(copy, language, language->version < 14 ? offsetof(language_abi, primary_state_ids) : sizeof *copy);
}

static void *create_scanner(void) { return calloc(1, 256); }

// Gives a grammar's scanner its memory, in place of a `create` function that allocates too little.
void *flat_with_scanner_state(const void *language) {
  language_abi *copy = copy_of(language);
  copy->create_scanner = create_scanner;
  return copy;
}

// A grammar has a full row of actions only for its large states. Each other state has a list of groups, each a value
// and its symbols, which the parser searches at every step. This gives every state a row.
void *flat_with_full_table(const void *language) {
  language_abi *copy = copy_of(language);
  size_t width = copy->symbol_count;
  uint16_t *table = calloc(copy->state_count * width, sizeof *table);
  if (!table) return copy;
  memcpy(table, copy->parse_table, copy->large_state_count * width * sizeof *table);
  for (uint32_t state = copy->large_state_count; state < copy->state_count; state++) {
    const uint16_t *list = copy->small_parse_table + copy->small_parse_table_map[state - copy->large_state_count];
    for (uint16_t groups = *list++; groups > 0; groups--) {
      uint16_t value = *list++;
      for (uint16_t symbols = *list++; symbols > 0; symbols--) table[state * width + *list++] = value;
    }
  }
  copy->parse_table = table;
  copy->large_state_count = copy->state_count;
  return copy;
}
