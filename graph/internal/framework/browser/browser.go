// Package browser follows the tests that drive a browser, with Selenium, Playwright, Cypress or Capybara, and the
// redirects that any client may follow.
//
// A browser runs the scripts of each page, follows its redirects and may submit its forms. A click on a link that is
// found by its text goes where the templates' links of that text lead. Any other click may go anywhere.
//
// The front end that a page may run is what is mounted, scripts that start on load, custom elements, and pages that are
// found by their paths.
package browser

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Pack is always on.
var Pack = &framework.Pack{Name: "browser", Scan: scan, Template: scanTemplate, Client: client, ClientCalls: opens}

var (
	opens     = strings.Fields("get goto visit navigate navigateTo Navigate GotoAsync GoToUrl")
	clicks    = strings.Fields("click Click ClickAsync dblclick tap click_link click_on click_button execute_script evaluate")
	redirects = strings.Fields("redirect Redirect redirect_to HttpResponseRedirect HttpResponsePermanentRedirect RedirectResponse")
	loginView = lazy.Regexp(`^\w+\.login$`) // as in login_manager.login_view = "auth.login"
	forms     = framework.Key("form", "")
)

const links = "link"

func client(c framework.Call) (framework.Request, bool) {
	r := framework.Request{Method: wiring.Any, URL: c.Arg(0, "url"), Guess: true, FollowsRedirects: true}
	if !c.Owner.InTest() || c.Callee().Decls() != nil {
		return r, false
	}
	r.AnyURL = strings.HasPrefix(strings.ToLower(c.Name()), "goto") || c.Is("selenium.*")
	return r, r.AnyURL || c.Name() != "get" && r.URL.LooksLikeURL()
}

func scan(f *framework.File) {
	scanElements(f)
	if !f.InTest() {
		offerRedirects(f)
		if f.Family() == "javascript" {
			offerFrontEnd(f)
		}
		return
	}
	browses := false
	for _, c := range f.Calls(opens...) {
		if _, ok := client(c); ok {
			browses = true
			f.MayRequest(c.Site, wiring.Any, framework.Scripts, "")
			f.MayNeed(c.Site, framework.ByRoute, frontEnd)
		}
	}
	for _, c := range f.Calls(clicks...) {
		if browses || c.Name() == "ClickAsync" || c.Is("selenium.*", "playwright.*", "@playwright/*") {
			click(f, c)
		}
	}
}

func click(f *framework.File, c framework.Call) {
	find, _ := c.Receiver().Call()
	if !find.OK() {
		f.MayRequest(c.Site, wiring.Any, wiring.Key{}, wiring.Anything)
		return
	}
	target := find.Arg(len(find.Args()) - 1).Text()
	f.MayRequest(c.Site, wiring.Any, framework.Redirects, wiring.Anything)
	switch {
	case target != "" && (find.Name() == "find_element_by_link_text" || find.Arg(0).Name() == "LINK_TEXT"):
		f.MayRequest(c.Site, wiring.Any, framework.Key(links, target), wiring.Anything)
	case strings.Contains(target, "submit"): // A form with no action goes to its own page, which was opened for any method.
		f.MayRequest(c.Site, wiring.Any, forms, "")
	default:
		f.MayRequest(c.Site, wiring.Any, wiring.Key{}, wiring.Anything)
	}
}

// scanElements reads where the links, forms and images of a page lead.
func scanElements(f *framework.File) {
	for _, c := range f.Calls(lang.Element) {
		method := "GET"
		if given := c.Keyword("method"); given.OK() {
			method = given.Text()
		}
		for _, url := range c.Keyword("href", "src", "action").Texts() {
			f.LinkTo(c.Site, method, strings.ReplaceAll(url, facts.Hole, wiring.Segment))
		}
	}
}

// offerRedirects offers the targets of `redirect(...)`, and of settings such as LOGIN_URL and login_view.
func offerRedirects(f *framework.File) {
	for _, c := range f.Calls(redirects...) {
		for _, arg := range c.Args() {
			offerTarget(f, arg)
			if arg.StartsWith("/") && !c.Callee().IsOwn() {
				f.LinkTo(c.Site, wiring.Any, arg.Texts()[0])
			}
		}
	}
	for header := range f.Entries("Location") {
		offerTarget(f, header)
	}
	for name := range f.Strings(func(text string) bool { return f.Family() == "python" && loginView().MatchString(text) }) {
		f.OfferURL(framework.Redirects, wiring.Named+name+wiring.Named)
	}
	for _, d := range f.Decls(facts.Variable, facts.Field) {
		if namesRedirect(d.Name()) {
			offerTarget(f, d.Value())
		}
	}
	for _, method := range f.Decls(facts.Method) {
		if slices.Contains([]string{"get_success_url", "get_absolute_url", "get_redirect_url"}, method.Name()) {
			for _, c := range method.Calls("reverse", "reverse_lazy") {
				offerTarget(f, c.Value)
			}
		}
	}
}

// namesRedirect reports whether a variable's name says that it holds where to go next, as LOGIN_REDIRECT_URL does.
func namesRedirect(name string) bool {
	const word = "redirect"
	for at := range len(name) - len(word) + 1 {
		if name[at]|0x20 == word[0] && strings.EqualFold(name[at:at+len(word)], word) {
			return true
		}
	}
	return strings.EqualFold(name, "login_url") || strings.EqualFold(name, "success_url")
}

// offerTarget takes a path, or else the name of a route, as in redirect("cart").
func offerTarget(f *framework.File, target framework.Value) {
	for _, url := range target.Texts() {
		if !strings.ContainsAny(url, "/"+wiring.Named+wiring.Segment+wiring.Anything) && target.IsString() {
			url = wiring.Named + url + wiring.Named
		}
		f.OfferURL(framework.Redirects, url)
	}
}

func scanTemplate(f *framework.File) {
	for _, c := range f.Calls("<a>", "<form>") {
		url := strings.ReplaceAll(c.Arg(0).Text(), facts.Hole, wiring.Segment)
		if route := c.Arg(1).Text(); route != "" {
			url = wiring.Named + route + wiring.Named
		}
		if c.Name() == "<a>" {
			f.OfferURL(framework.Key(links, c.Arg(2).Text()), url)
		} else {
			f.OfferURL(forms, url)
		}
	}
}
