package lsp_test

import (
	"testing"
)

func TestSuspectCallerShowsWhileTyping(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.open(prices)
	s.edit(prices, "Tax(net int)", "Tax(net *int)")
	s.awaitProblems("api-break price/price.go:3:5-8", "suspect-caller cart.go:6:20-23")
}
