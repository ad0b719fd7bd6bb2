package all

import "github.com/knockon-lsp/knockon/graph/internal/lang/ruby"

func init() { Languages = append(Languages, ruby.Language) }
