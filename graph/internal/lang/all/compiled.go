package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang/cpp"
)

func init() { Languages = append(Languages, cpp.C, cpp.Language) }
