package all

import "github.com/knockon-lsp/knockon/graph/internal/lang/swift"

func init() { Languages = append(Languages, swift.Language) }
