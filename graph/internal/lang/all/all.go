// Package all lists the languages.
package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/golang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/java"
	"github.com/knockon-lsp/knockon/graph/internal/lang/python"
	"github.com/knockon-lsp/knockon/graph/internal/lang/rust"
	"github.com/knockon-lsp/knockon/graph/internal/lang/typescript"
)

// Languages are all that knockon reads.
var Languages = []*lang.Language{
	golang.Language,
	python.Language,
	java.Language,
	rust.Language,
	typescript.Language,
	typescript.JavaScript,
}
