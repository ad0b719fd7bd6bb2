package python

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A WSGI or ASGI application holds most of a web project, and many tests construct one without sending it a request.
// So its __call__, unlike other special methods, runs only where something may serve it.

var (
	// A server is a class whose name ends in one of the first, or a function with one of the second among its words.
	serverClasses = []string{"Client", "TestApp", "Transport", "Communicator", "Server", "Middleware"}
	serverWords   = lang.Words("wsgi asgi serve server run")
	requests      = lang.Words("environ env scope")
)

// isApplication reports whether a method is the entry point of such an application.
func isApplication(n node) bool {
	first := n.Field("parameters").Child(1)
	return n.Field("name").Text() == "__call__" && requests[first.Child(0).Or(first).Text()]
}

// maybeServes notes that a callee or base class of this name, or a call with these arguments, may run any application.
func (x *extractor) maybeServes(name string, args node) {
	serves := slices.ContainsFunc(serverClasses, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	for word := range strings.SplitSeq(name, "_") {
		serves = serves || serverWords[word]
	}
	for arg := range args.Children() {
		serves = serves || arg.Text() == "start_response" || arg.Text() == "receive"
	}
	if serves {
		x.Use(facts.UseAsText, x.Member(facts.Unknown, "__call__", facts.WantAny), facts.Span{})
	}
}
