// Package adapters follows the Go values that are made only to be handed to a library, as in `logger.New(writer{})`.
// The library's interface cannot be seen, so it may call any of their exported methods.
package adapters

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// Pack is always on for Go.
var Pack = &framework.Pack{Name: "adapters", Family: "go", Scan: scan}

func scan(f *framework.File) {
	for c := range f.AllCalls {
		for _, arg := range c.Args() {
			if !arg.IsInstance() || c.Owner.InTest() || c.Callee().Decls() != nil || !lang.Capitalised(c.Name()) {
				continue
			}
			for _, class := range slices.DeleteFunc(arg.Classes(), func(class framework.Decl) bool { return !isMadeAt(c, class) }) {
				exported := slices.DeleteFunc(class.MethodSet(), func(m framework.Decl) bool { return !lang.Capitalised(m.Name()) })
				f.Link(c.Site, framework.MayRun, framework.ByInjection, exported...)
			}
		}
	}
}

// isMadeAt reports whether a literal of a type starts among a call's arguments, which have at most a line each.
func isMadeAt(call framework.Call, class framework.Decl) bool {
	return slices.ContainsFunc(call.Owner.Calls(), func(c framework.Call) bool {
		below := int(c.Pos.Line - call.Pos.Line)
		return below >= 0 && below <= len(call.Args()) && c.Pos != call.Pos && slices.Contains(c.Callee().Classes(), class)
	})
}
