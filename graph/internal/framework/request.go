package framework

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A Request is what a pack's Client makes of a call.
type Request struct {
	// Method is the verb, in any case. If it is "", MethodOf holds it, and if that is missing too it is not known.
	Method   string
	MethodOf Value
	URL      Value
	// Base is what the client puts before a URL that has no host, as axios does its baseURL.
	Base Value
	// Guess says that the call only looks like a request. It counts if its URL looks like one too.
	Guess bool
	// AnyURL lets a Guess count whatever its URL.
	AnyURL bool
	// FollowsRedirects says that the client goes on to wherever the answer sends it.
	FollowsRedirects bool
	// InProcess says that the request is only built, to be handed to a handler or a server in the same process.
	InProcess bool
}

// A sent is a request with its method and URL spelt out.
type sent struct {
	method, url string
	guess       bool
	via         wiring.Key
	inProcess   bool
}

// maxHelpers bounds the functions between a test and its request, as in `test` calls `self.create` calls `self.post`.
const maxHelpers = 3

// findRequests adds the file's requests. One that a helper sends to a URL which it is given belongs to the caller
// that gives it. Otherwise every test that calls `def get(self, url)` would count as asking for every route.
func (f *File) findRequests() {
	var clientCalls []string
	for _, p := range f.packs {
		clientCalls = append(clientCalls, p.ClientCalls...)
	}
	slices.Sort(clientCalls)
	clientCalls = slices.Compact(clientCalls)
	for _, c := range f.Calls(clientCalls...) {
		f.addRequests(c.Site, f.sentBy(c))
	}
	for c := range f.AllCalls {
		if f.mayCallHelper(c) {
			f.addRequests(c.Site, f.sentThrough(c, maxHelpers))
		}
	}
}

// mayCallHelper keeps the search for helpers cheap. Outside tests, it asks for an argument that is written as a path.
func (f *File) mayCallHelper(c Call) bool {
	args := f.unit.List(c.expr())
	if len(args) == 0 || c.Owner.InTest() {
		return len(args) > 0
	}
	return slices.ContainsFunc(args, func(id facts.ExprID) bool { return c.at(id).StartsWith("/") })
}

func (f *File) addRequests(at Site, requests []sent) {
	for _, s := range requests {
		// A caller may leave the end of a URL out, as with `def get(self, query="")`.
		if bare, ok := strings.CutSuffix(s.url, fromCaller); ok && strings.Trim(bare, holes+"/") != "" {
			f.addRequests(at, []sent{{method: s.method, url: bare, guess: true, inProcess: s.inProcess}})
		}
		r := wiring.Request{Method: s.method, URL: s.url, FromTest: at.Owner.InTest(), Via: s.via}
		r.Site = wiring.Site{From: at.from(), Pos: at.Pos, Possible: s.guess}
		if s.inProcess {
			r.Flags = link.InProcess
		}
		// The callers that can be seen have sent it in full. This is for those that cannot.
		r.Strict = strings.Contains(r.URL, fromCaller)
		r.URL = strings.ReplaceAll(r.URL, fromCaller, wiring.Segment)
		if strings.Trim(r.URL, wiring.Segment+wiring.Anything) != "" || r.FromTest && !r.Strict {
			f.needs.Requests = append(f.needs.Requests, r)
		}
		if !r.FromTest && f.Family() == "javascript" {
			f.OfferURL(Scripts, r.URL)
		}
	}
}

// Request says that the code at a site sends a request that no call spells out, as a Rails controller spec does.
// The URL may have the marks of package wiring.
func (f *File) Request(at Site, method, url string) {
	f.addRequests(at, []sent{{method: verb(method), url: url}})
}

// sentBy returns the requests that a call of a client sends.
func (f *File) sentBy(c Call) []sent {
	for _, p := range f.packs {
		if !slices.Contains(p.ClientCalls, c.Name()) {
			continue
		}
		if r, ok := p.Client(c); ok {
			return r.spell()
		}
	}
	return nil
}

func (r Request) spell() []sent {
	methods := []string{r.Method}
	if r.Method == "" && r.MethodOf.OK() {
		methods = r.MethodOf.Texts()
		for _, named := range append(r.MethodOf.sources(false), r.MethodOf) {
			if name := strings.TrimPrefix(named.Name(), "Method"); IsVerb(name) { // http.MethodGet, HttpMethod.GET
				methods = append(slices.DeleteFunc(methods, func(method string) bool { return !IsVerb(method) || method == name }), name)
			}
		}
	}
	var requests []sent
	if header, ok := r.URL.Call(); ok && strings.EqualFold(header.Arg(0).Text(), "Location") {
		for _, method := range methods {
			requests = append(requests, sent{method: verb(method), url: wiring.Anything, guess: true, via: Redirects})
		}
		return requests
	}
	for _, url := range r.URL.Texts() {
		if base := r.Base.Texts(); len(base) > 0 && !strings.Contains(url, "://") {
			url = wiring.JoinPaths(base[0], url)
		}
		if r.Guess && !r.AnyURL && !looksLikeURL(url) {
			continue
		}
		for _, method := range methods {
			requests = append(requests, sent{method: verb(method), url: url, guess: r.Guess, inProcess: r.InProcess})
		}
	}
	if r.FollowsRedirects {
		requests = append(requests, sent{method: "GET", url: wiring.Anything, guess: true, via: Redirects})
		requests = append(requests, likelyRedirects(requests)...)
	}
	return requests
}

// Redirects is the key of the URLs to which the project sends clients on, by a redirect or a Location header.
var Redirects = Key("redirect", "")

// likelyRedirects returns the requests for where a computed redirect most often leads: back to the same page, or to a path
// in the query. For example, /login?next=/orders leads to /orders.
func likelyRedirects(requests []sent) []sent {
	var trips []sent
	for _, s := range requests {
		page, query, _ := strings.Cut(s.url, "?")
		if _, next, ok := strings.Cut(query, "=/"); ok {
			page, _, _ = strings.Cut("/"+next, "&")
		}
		if s.via == (wiring.Key{}) {
			trips = append(trips, sent{method: "GET", url: page, guess: true})
		}
	}
	return trips
}

// OfferURL says that a client which needs a key goes on to a URL. One of which nothing is known is left out.
func (f *File) OfferURL(key wiring.Key, url string) {
	url = strings.ReplaceAll(url, fromCaller, wiring.Segment)
	if strings.Trim(url, holes) != "" {
		f.offers.Keys = append(f.offers.Keys, wiring.Offer{Key: key, URL: url})
	}
}

// MayRequest says that a site may send a request to each URL that is offered under a key, or else to the given one.
func (f *File) MayRequest(at Site, method string, via wiring.Key, otherwise string) {
	f.addRequests(at, []sent{{method: verb(method), url: otherwise, guess: true, via: via}})
}

// Scripts is the key of the URLs that the project's JavaScript asks for, as it may in any page that a browser opens.
var Scripts = Key("script request", "")

// LooksLikeURL reports whether the value may be a path, an http URL or a named route.
func (v Value) LooksLikeURL() bool { return slices.ContainsFunc(v.Texts(), looksLikeURL) }

func looksLikeURL(text string) bool {
	text = strings.TrimLeft(text, holes)
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "http") && strings.Contains(text, "://") || strings.Contains(text, wiring.Named)
}

// IsVerb reports whether a name is an HTTP method, in any case.
func IsVerb(name string) bool {
	return slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"}, strings.ToUpper(name))
}

func verb(method string) string {
	if IsVerb(method) || wiring.IsProcedure(method) {
		return strings.ToUpper(method)
	}
	return wiring.Any
}

// sentThrough returns the requests that a call of the repository's own function sends to a URL from its arguments.
func (f *File) sentThrough(c Call, depth int) []sent {
	var requests []sent
	for helper := range c.Callee().eachDecl {
		if !helper.IsFunction() || c.Owner.InTest() && !helper.InTest() && !f.hasPathArgument(c) || depth == 0 {
			continue
		}
		for _, inner := range f.forwardingCalls(helper, depth) {
			inner.env = c.bind(helper)
			requests = append(requests, f.sentBy(inner)...)
			requests = append(requests, f.sentThrough(inner, depth-1)...)
		}
	}
	return requests
}

func (f *File) hasPathArgument(c Call) bool {
	return slices.ContainsFunc(c.list(), func(arg Value) bool { return arg.isString() && arg.LooksLikeURL() })
}

// forwardingCalls returns the calls in a helper that send a request whose URL depends on the helper's parameters.
func (f *File) forwardingCalls(helper Decl, depth int) []Call {
	key := helperKey{helper.ref, depth}
	if known, ok := f.helpers[key]; ok {
		return known
	}
	var calls []Call
	for _, c := range helper.Calls() {
		if !c.HasArguments() {
			continue
		}
		requests := append(f.sentBy(c), f.sentThrough(c, depth-1)...)
		if slices.ContainsFunc(requests, func(s sent) bool { return strings.Contains(s.url, fromCaller) }) {
			calls = append(calls, c)
		}
	}
	if f.helpers == nil {
		f.helpers = map[helperKey][]Call{}
	}
	f.helpers[key] = calls
	return calls
}

type helperKey struct {
	helper resolve.Ref
	depth  int
}
