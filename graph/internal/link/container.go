package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// contents returns the library type, v's own or a supertype, whose type arguments say what v holds; or nil.
func (e *evaluator) contents(v *value) *value {
	holds := func(v *value) bool { return v.library() && len(v.args) > 0 }
	if holds(v) {
		return v
	}
	return e.ancestor(v, holds)
}

// libraryResult is what a library's value gives when nothing says what it holds. An element of `os.Args`, for example,
// is some library value, whereas an element of an untyped Python list may be anything.
func (e *evaluator) libraryResult(v *value) *value {
	if !e.rules.UntypedLibraries && !v.mayHoldRepoType() {
		return opaque
	}
	return unknown
}

func (e *evaluator) item(v *value, i int) *value {
	v = e.bounded(v)
	if v.kind == kTuple {
		return v.arg(i)
	}
	if e.rules.UnpacksSequences {
		return e.element(v)
	}
	if yield := e.yield(v); yield != nil {
		return e.paramOf(yield, "", i)
	}
	if held := e.contents(v); held != nil {
		return held.arg(i)
	}
	return e.libraryResult(v)
}

func (e *evaluator) element(v *value) *value {
	v = e.bounded(v)
	for _, method := range e.rules.Iterate {
		if iterator := e.callMethod(v, method); iterator != nil && !iterator.vague() {
			v = iterator
			break
		}
	}
	return each(v, func(v *value) *value {
		if next := e.callMethod(v, e.rules.Next); next != nil && !v.ref.Unit.Outside {
			if e.rules.BareNext {
				return next
			}
			return each(next, e.last) // an optional
		}
		return e.last(v)
	})
}

// last returns a library container's last type argument: a list's element, a map's value.
func (e *evaluator) last(v *value) *value {
	if v.kind == kTuple {
		return union(v.args...)
	}
	if yield := e.yield(v); yield != nil {
		return e.paramOf(yield, "", len(yield.ref.decl().Params)-1)
	}
	held := e.contents(v)
	switch {
	case held == nil:
		return e.libraryResult(v)
	case slices.Contains(e.rules.Pointers, held.typeName()):
		return e.deeper(func() *value { return each(held.args[0], e.element) })
	}
	return held.args[len(held.args)-1]
}

func (e *evaluator) index(v *value) *value {
	v = e.bounded(v)
	switch v.kind {
	case kClass, kLibraryName, kFunction, kOverloads, kMeta: // the brackets hold type arguments
		if v.member {
			return e.libraryResult(v)
		}
		return v
	case kInstance:
		if field := e.inherited(v, facts.IndexName, facts.WantAny); !field.absent() {
			return e.force(field)
		}
		if result := e.callMethod(v, e.rules.Index); result != nil {
			return result
		}
	}
	return each(v, e.last)
}

func (e *evaluator) await(v *value) *value {
	for range 3 {
		v = each(v, func(v *value) *value {
			if v.library() && slices.Contains(e.rules.Futures, v.typeName()) {
				return v.arg(len(v.args) - 1)
			}
			return v
		})
	}
	return v
}

// yield returns the function that an iterator of the form func(yield func(T)) takes, or nil.
func (e *evaluator) yield(v *value) *value {
	if signatures := e.signatures(v); len(signatures) == 1 && len(signatures[0].ref.decl().Params) == 1 {
		if yield := e.paramType(signatures[0], 0); yield.kind == kFunction {
			return yield
		}
	}
	return nil
}
