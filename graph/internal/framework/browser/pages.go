package browser

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// frontEnd is the key of the code with which the project's pages start. Any page that a browser opens may run it.
var frontEnd = framework.Key("front end", "")

// The calls, by their last names, that put an application on its page, and those by which a plain script works on it.
var (
	mounts  = strings.Fields("createRoot hydrateRoot createApp createSSRApp bootstrapApplication bootstrapModule")
	touches = strings.Fields("getElementById querySelector querySelectorAll addEventListener ready $ jQuery")
)

// offerFrontEnd offers the code that mounts an application, a script that works on its page as it loads, and a page
// that a framework finds by its path.
func offerFrontEnd(f *framework.File) {
	for _, c := range f.Calls(mounts...) {
		if !c.Callee().IsOwn() {
			f.Offer(frontEnd, framework.MayRun, c.Owner, f.Top())
		}
	}
	if slices.ContainsFunc(f.Calls(touches...), func(c framework.Call) bool { return !c.Owner.IsFunction() && !c.Callee().IsOwn() }) {
		f.Offer(frontEnd, framework.MayRun, f.Top())
	}
	offerCustomElements(f)
	if isPage(f.Path()) {
		f.Offer(frontEnd, framework.MayRun, append(f.Top().Children(facts.Function, facts.Variable, facts.Class), f.Top())...)
	}
}

// offerCustomElements offers the classes that a browser makes for a tag, after `customElements.define("x-menu", Menu)`
// or `@customElement("x-menu")`.
func offerCustomElements(f *framework.File) {
	offer := func(class framework.Decl) { f.Offer(frontEnd, framework.MayRun, append(class.Instance(), f.Top())...) }
	for _, c := range f.Calls("define") {
		if c.Receiver().Name() == "customElements" {
			for _, class := range c.Arg(1).Classes() {
				offer(class)
			}
		}
	}
	for _, c := range f.Calls("customElement") {
		if c.Owner.Kind() == facts.Class {
			offer(c.Owner)
		}
	}
}

var pageStems = lang.Words("page layout template loading error not-found root +page +layout +error +page.server +layout.server")

// isPage reports whether a file is one that Next.js, Nuxt, Remix or SvelteKit routes to, such as app/cart/page.tsx.
func isPage(file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	isComponent := slices.Contains([]string{".jsx", ".tsx", ".vue", ".svelte"}, path.Ext(file))
	if lang.InFolder(file, "pages", "routes", "layouts") {
		return isComponent || strings.HasPrefix(stem, "+")
	}
	return isComponent && pageStems[stem] && lang.InFolder(file, "app")
}
