//go:build ignore

// Gocheck type-checks the module in the current folder once for each line of its input, and prints the errors as one
// line of JSON. Unlike `go vet`, it goes on to the importers of a package that has errors, and loads libraries only once.
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

type checker struct {
	files   *token.FileSet
	checked map[*packages.Package]*types.Package
	errors  [][3]any // file, line, message
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

func (c *checker) check(p *packages.Package) *types.Package {
	if p.Module == nil || !p.Module.Main || strings.HasSuffix(p.ID, ".test") {
		return p.Types
	}
	if c.checked[p] != nil {
		return c.checked[p]
	}
	var files []*ast.File
	for _, path := range p.GoFiles {
		file, err := parser.ParseFile(c.files, path, nil, 0)
		if err != nil {
			c.errors = append(c.errors, [3]any{path, 0, "syntax"})
		}
		files = append(files, file)
	}
	config := types.Config{
		Importer: importer(func(path string) (*types.Package, error) { return c.check(p.Imports[path]), nil }),
		Error:    func(err error) { c.note(err.(types.Error), files) },
	}
	c.checked[p], _ = config.Check(p.PkgPath, c.files, files, nil)
	return c.checked[p]
}

// note places an error in the number of arguments where its call starts, and not at the closing parenthesis.
func (c *checker) note(err types.Error, files []*ast.File) {
	for _, file := range files {
		if file.FileStart <= err.Pos && err.Pos <= file.FileEnd && strings.HasPrefix(err.Msg, "not enough arguments") {
			path, _ := astutil.PathEnclosingInterval(file, err.Pos, err.Pos+1)
			if call, ok := path[0].(*ast.CallExpr); ok {
				err.Pos = call.Lparen
			}
		}
	}
	at := c.files.Position(err.Pos)
	c.errors = append(c.errors, [3]any{at.Filename, at.Line, err.Msg})
}

func main() {
	roots, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Tests: true}, "./...")
	if err != nil {
		log.Fatal(err)
	}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		c := checker{token.NewFileSet(), map[*packages.Package]*types.Package{}, [][3]any{}}
		for _, p := range roots {
			c.check(p)
		}
		if err := json.NewEncoder(os.Stdout).Encode(c.errors); err != nil {
			log.Fatal(err)
		}
	}
}
