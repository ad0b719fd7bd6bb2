package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang/cpp"
	"github.com/knockon-lsp/knockon/graph/internal/lang/csharp"
)

func init() { Languages = append(Languages, cpp.C, cpp.Language, csharp.Language) }
