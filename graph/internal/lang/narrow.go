package lang

import (
	"iter"

	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// A Connective is the way in which a condition is made of others.
type Connective uint8

// The connectives.
const (
	Atom        Connective = iota // it has no parts
	Parentheses                   // (a)
	Not                           // !a
	And                           // a && b
	Or                            // a || b
)

// Logic tells the connective of a node in one grammar. The node's named children are its parts.
type Logic func(condition syntax.Node) Connective

// CLogic is the Logic of grammars that write !, && and || in an operator field or as a prefix.
func CLogic(n syntax.Node) Connective {
	switch operator := n.Field("operator").Type(); {
	case n.Is("parenthesized_expression"):
		return Parentheses
	case operator == "!", n.Is("unary_op_expression") && n.Has("!"):
		return Not
	case operator == "&&":
		return And
	case operator == "||":
		return Or
	}
	return Atom
}

// Known yields the tests whose outcome is certain once a condition has come out as holds, each with that outcome.
// If `a && !(b || c)` holds, then a is true, and b and c are false. If it fails, nothing is known.
func (logic Logic) Known(condition syntax.Node, holds bool) iter.Seq2[syntax.Node, bool] {
	return func(yield func(syntax.Node, bool) bool) { logic.walk(condition, holds, yield) }
}

func (logic Logic) walk(n syntax.Node, holds bool, yield func(syntax.Node, bool) bool) bool {
	connective := logic(n)
	switch {
	case connective == Atom:
		return yield(n, holds)
	case connective == And && !holds, connective == Or && holds:
		return true
	}
	for part := range n.Children() {
		if !logic.walk(part, holds != (connective == Not), yield) {
			return false
		}
	}
	return true
}
