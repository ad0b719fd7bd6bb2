// Package all lists the languages.
package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/cpp"
	"github.com/knockon-lsp/knockon/graph/internal/lang/csharp"
	"github.com/knockon-lsp/knockon/graph/internal/lang/golang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/java"
	"github.com/knockon-lsp/knockon/graph/internal/lang/kotlin"
	"github.com/knockon-lsp/knockon/graph/internal/lang/php"
	"github.com/knockon-lsp/knockon/graph/internal/lang/python"
	"github.com/knockon-lsp/knockon/graph/internal/lang/ruby"
	"github.com/knockon-lsp/knockon/graph/internal/lang/rust"
	"github.com/knockon-lsp/knockon/graph/internal/lang/scala"
	"github.com/knockon-lsp/knockon/graph/internal/lang/swift"
	"github.com/knockon-lsp/knockon/graph/internal/lang/template"
	"github.com/knockon-lsp/knockon/graph/internal/lang/typescript"
)

// Languages are all that knockon reads.
var Languages = []*lang.Language{
	golang.Language,
	python.Language,
	typescript.Language, typescript.JavaScript, typescript.Vue, typescript.Svelte,
	java.Language, kotlin.Language, scala.Language,
	rust.Language,
	cpp.C, cpp.Language,
	csharp.Language,
	ruby.Language, ruby.Templates,
	php.Language, php.Blade,
	swift.Language,
	template.Language,
}
