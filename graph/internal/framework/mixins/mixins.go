// Package mixins follows the Ruby modules that are mixed into a class from outside, as in `Net::HTTP.prepend(Retries)`.
// The class is most often a library's, which may then call any method of the module.
package mixins

import "github.com/knockon-lsp/knockon/graph/internal/framework"

// Pack is always on for Ruby.
var Pack = &framework.Pack{Name: "mixins", Family: "ruby", Scan: scan}

func scan(f *framework.File) {
	for _, c := range f.Calls("prepend", "include", "extend") {
		if !c.Receiver().OK() {
			continue
		}
		for _, arg := range c.Args() {
			for _, module := range arg.Classes() {
				f.Link(c.Site, framework.MayRun, framework.ByInjection, module.Methods()...)
			}
		}
	}
}
