package all

import "github.com/knockon-lsp/knockon/graph/internal/lang/typescript"

func init() { Languages = append(Languages, typescript.Vue, typescript.Svelte) }
