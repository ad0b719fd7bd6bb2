package all

import "github.com/knockon-lsp/knockon/graph/internal/lang/php"

func init() { Languages = append(Languages, php.Language) }
