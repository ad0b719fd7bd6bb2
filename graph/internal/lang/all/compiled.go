package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang/cpp"
	"github.com/knockon-lsp/knockon/graph/internal/lang/csharp"
	"github.com/knockon-lsp/knockon/graph/internal/lang/kotlin"
	"github.com/knockon-lsp/knockon/graph/internal/lang/scala"
)

func init() {
	Languages = append(Languages, cpp.C, cpp.Language, csharp.Language, kotlin.Language, scala.Language)
}
