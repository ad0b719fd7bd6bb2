// Package annotated follows the functions that Python's type aliases carry. After
// `Session = Annotated[Connection, Depends(connect)]`, a parameter of type Session makes FastAPI call connect, and
// Pydantic and Typer read their validators and callbacks in the same way.
package annotated

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
)

// Pack is on where a file names Annotated.
var Pack = &framework.Pack{Name: "annotated", Family: "python", Libraries: []string{"Annotated"}, Scan: scan}

func scan(f *framework.File) {
	for name, at := range f.TypeNames {
		for _, alias := range name.Decls() {
			if alias.Kind() == facts.Variable && len(alias.Calls()) > 0 {
				f.Link(at, framework.Runs, framework.ByInjection, alias)
			}
		}
	}
}
