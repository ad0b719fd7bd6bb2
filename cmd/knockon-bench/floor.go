package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/scala"
	"github.com/smacker/go-tree-sitter/swift"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
	"golang.org/x/sync/errgroup"

	"github.com/knockon-lsp/knockon/graph"
)

var grammars = map[string]func() *sitter.Language{
	"go": golang.GetLanguage, "python": python.GetLanguage, "typescript": own(typescript.LanguageTypescript),
	"javascript": javascript.GetLanguage,
	"java":       java.GetLanguage, "rust": rust.GetLanguage, "c": c.GetLanguage, "cpp": own(cpp.Language), "csharp": csharp.GetLanguage,
	"kotlin": kotlin.GetLanguage, "scala": scala.GetLanguage, "ruby": ruby.GetLanguage, "php": own(php.LanguagePHP), "swift": swift.GetLanguage,
}

// floor returns the seconds that it takes to read the files and parse them with tree-sitter on all cores, and no more.
func floor(dir string, files []string) (float64, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := time.Now()
	for _, file := range files {
		grammar := grammars[graph.Language(file)]
		if filepath.Ext(file) == ".tsx" {
			grammar = own(typescript.LanguageTSX)
		}
		if grammar == nil {
			continue
		}
		group.Go(func() error {
			text, err := os.ReadFile(filepath.Join(dir, file))
			if err != nil {
				return err
			}
			parser := sitter.NewParser()
			defer parser.Close()
			parser.SetLanguage(grammar())
			tree, err := parser.ParseCtx(context.Background(), nil, text)
			if err == nil {
				tree.Close()
			}
			return err
		})
	}
	err := group.Wait()
	return time.Since(start).Seconds(), err
}

// own adapts the function by which a grammar's own Go module gives its language.
func own(get func() unsafe.Pointer) func() *sitter.Language {
	return func() *sitter.Language { return sitter.NewLanguage(get()) }
}
