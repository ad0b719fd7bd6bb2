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
	serverWords     = []string{"Client", "TestApp", "Transport", "Communicator", "wsgi", "WSGI", "asgi", "ASGI", "serve", "Serve", "run_simple"}
	serverArguments = lang.Words("environ start_response scope")
)

// isApplication reports whether a method is the entry point of such an application.
func isApplication(n node) bool {
	first := n.Field("parameters").Child(1)
	return n.Field("name").Text() == "__call__" && serverArguments[first.Child(0).Or(first).Text()]
}

// maybeServes notes that a callee or base class of this name, or a call with these arguments, may run any application.
func (x *extractor) maybeServes(name string, args node) {
	serves := name == "run" || slices.ContainsFunc(serverWords, func(word string) bool { return strings.Contains(name, word) })
	for arg := range args.Children() {
		serves = serves || serverArguments[arg.Text()]
	}
	if serves {
		x.Use(facts.UseAsText, x.Member(facts.Unknown, "__call__", facts.WantAny), facts.Span{})
	}
}
