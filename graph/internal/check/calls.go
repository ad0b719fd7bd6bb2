package check

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// checkCall checks a call's arguments, and what it does with the results.
func (c *checker) checkCall(call facts.Expr) {
	if call.Op != facts.OpCall {
		return
	}
	at := c.self.CallSite(call)
	callee, _ := c.ForCall(c.Denote(c.self, facts.ExprID(call.A)), at)
	functions := callee.Functions()
	switch instance := c.Instance(callee); {
	case callee.Kind == resolve.KindClass && instance.Kind == resolve.KindInstance:
		c.checkAccess([]resolve.Ref{instance.Ref})
		if len(at.Args) == 1 && instance.Ref.Decl().Has(facts.Structural) { // It is a conversion.
			c.checkConversion(c.Eval(c.self, at.Args[0]), instance)
		}
		functions = c.Constructors(instance)
		if c.checkImplicitConstructor(instance, functions, at) {
			return
		}
	case callee.Kind == resolve.KindVariable && c.resolverRules.TupleArguments: // Its type is a signature.
		functions = c.Held(callee).Functions()
	}
	if len(functions) == 0 {
		return
	}
	at = c.withKeywords(at, functions)
	fitting := filter.Keep(functions, func(f *resolve.Value) bool {
		return c.rules.LooseArity || f.Ref.Unit.Lang.Checker.LooseArity || hasOtherSignature(f.Ref) || c.ArgumentError(f, at) == ""
	})
	if len(fitting) == 0 {
		c.reportMisfit(functions, at)
		return
	}
	var targets []resolve.Ref
	for _, f := range fitting {
		targets = append(targets, f.Ref)
	}
	c.checkAccess(targets)
	if chosen := c.Nearest(c.Choose(fitting, at)); len(chosen) == 1 {
		c.checkFitted(chosen[0], at)
	}
}

// hasOtherSignature reports whether callers see something else than a function's own parameters: a decorator's wrapper,
// or the declared type in `const log: Logger = (text, level) => {}`. A literal with no name, such as a parameter's
// default, may be only one of the functions that a variable holds.
func hasOtherSignature(f resolve.Ref) bool {
	return f.Decl().Has(facts.Wrapped) || f.Decl().Context != facts.Unknown || f.Decl().Kind == facts.Closure && f.Decl().Has(facts.HasBody)
}

// withKeywords reads pairs such as Ruby's `pad(s, width: 2)` as keywords if the function takes any, and else as one hash.
func (c *checker) withKeywords(at resolve.CallSite, functions []*resolve.Value) resolve.CallSite {
	takesKeywords := slices.ContainsFunc(functions[0].Ref.Decl().Params, func(p facts.Param) bool {
		return p.Flags&(facts.KeywordOnly|facts.Keywords) != 0
	})
	var args, pairs []facts.ExprID
	for _, id := range at.Args {
		spread := c.self.Exprs[id]
		if spread.Op != facts.OpSpread {
			args = append(args, id)
			continue
		}
		items := c.self.Exprs[spread.A]
		if items.Op != facts.OpItems || items.A != int32(facts.Unknown) || len(c.self.List(items)) != 1 ||
			c.self.Exprs[c.self.List(items)[0]].Op != facts.OpKeyword {
			return at
		}
		pairs = append(pairs, c.self.List(items)[0])
	}
	if !takesKeywords && pairs != nil {
		pairs = []facts.ExprID{facts.Unknown}
	}
	return resolve.CallSite{Unit: at.Unit, Args: append(args, pairs...)}
}

func (c *checker) reportMisfit(functions []*resolve.Value, at resolve.CallSite) {
	f := filter.Prefer(functions, func(f *resolve.Value) bool {
		_, changed := c.earlier(f.Ref)
		return changed
	})[0]
	old, changed := c.earlier(f.Ref)
	// A call that spells a function's new name meant another function at the base.
	mayMeanOther := !changed || old.Decl().Name != f.Ref.Decl().Name && !f.Ref.Decl().Has(facts.Constructor)
	v, owner := certain, f.Ref.Parent()
	switch {
	case f.Ref.Unit.Decls[0].Has(facts.SyntaxErrors) && !changed || c.self.Decls[0].Has(facts.SyntaxErrors) && !changed:
		return
	case c.resolverRules.Overloads && mayMeanOther && (!c.rules.CheckedMembers || owner.Decl().HoldsMethods() && !c.hasKnownMembers(owner)):
		v = verdict{old: Broken, condition: IfOverloadIsGone}
	case c.resolverRules.DuckTyping && !changed && !f.Exact && owner.Decl().HoldsMethods() && !f.Ref.Decl().Has(facts.Constructor):
		v.new = Suspect // The receiver may be of a subclass, whose method takes other arguments.
	}
	name := f.Ref.Decl().Name
	if f.Ref.Decl().Has(facts.Constructor) || name == "" {
		name = c.self.Name(c.self.Exprs[c.lastName(c.use)])
	}
	if name == facts.ConstructorName || name == "" {
		name = qualified(f.Ref)
	}
	c.report(v, ProblemKey{"arguments", qualified(f.Ref)}, f.Ref, "%s %s", name, c.ArgumentError(f, at))
}

// checkFitted checks a call whose arguments fit the one function that it means.
func (c *checker) checkFitted(f *resolve.Value, at resolve.CallSite) {
	d, name := f.Ref.Decl(), qualified(f.Ref)
	if wanted, given := int(c.use.Results), resultCount(f.Ref); wanted > 0 && given != wanted {
		c.report(certain, ProblemKey{"results", name}, f.Ref, "%s returns %s, but the code here takes %d", name, count(given, "value"), wanted)
	}
	if isAsync(f) && c.rules.LazyFutures && c.use.Traits&facts.Discarded != 0 {
		c.report(verdict{old: Broken, new: Suspect}, ProblemKey{"await", name}, f.Ref, "%s is async, so without await it never runs", name)
	}
	owner := &c.self.Decls[c.use.Owner]
	if d.Has(facts.Suspends) && owner.Callable() && !owner.Has(facts.Suspends) && c.use.Closure == 0 && c.self.Lang == f.Ref.Unit.Lang {
		c.report(certainIfOld, ProblemKey{"suspends", name}, f.Ref, "%s suspends, so %s must too", name, owner.Name)
	}
	for _, thrown := range d.Throws {
		c.checkHandled(f.Ref, c.Eval(f.Ref.Unit, thrown))
	}
	for i, arg := range at.Args {
		if c.rules.ImplicitInterfaces && c.self.Exprs[arg].Op != facts.OpSpread {
			c.checkConversion(c.Eval(c.self, arg), c.ParamType(f, at.ParamFor(f, i)))
		}
	}
	if old, changed := c.earlier(f.Ref); changed {
		c.checkChangedSignature(f, old, at)
	}
}

// resultCount returns how many values a function returns, in a language whose functions may return several.
func resultCount(f resolve.Ref) int {
	if result := f.Unit.Exprs[f.Decl().Type]; result.Op == facts.OpTuple {
		return len(f.Unit.List(result))
	}
	return 1
}

// checkHandled reports an exception that the language wants caught or declared, and that is neither.
func (c *checker) checkHandled(f resolve.Ref, thrown *resolve.Value) {
	if c.rules.Exceptions == nil || c.use.Closure != 0 || !c.self.Decls[c.use.Owner].Callable() || thrown.TypeName() == "" {
		return
	}
	names, known := c.exceptionNames(thrown)
	if !known || slices.Contains(names, lang.Unchecked) { // Most exceptions of libraries are unchecked.
		return
	}
	for _, h := range c.self.Handlers {
		if !h.Covers(c.use.Pos) {
			continue
		}
		caught := c.Eval(c.self, h.Type).TypeName()
		if caught == "" || slices.Contains(names, caught) {
			return
		}
	}
	c.report(certain, ProblemKey{"throws", qualified(f) + " " + names[0]}, f,
		"%s throws %s, which is neither caught nor declared here", qualified(f), names[0])
}

// exceptionNames returns the names of an exception and its supertypes, and whether those are all.
func (c *checker) exceptionNames(thrown *resolve.Value) (names []string, known bool) {
	ancestors := []*resolve.Value{thrown}
	if thrown.Kind == resolve.KindInstance {
		ancestors = c.Lineage(thrown.Ref)
	}
	for _, ancestor := range ancestors {
		names = append(names, ancestor.TypeName())
		if _, listed := c.rules.Exceptions[ancestor.TypeName()]; listed && ancestor.IsLibraryInstance() {
			for name := c.rules.Exceptions[ancestor.TypeName()]; name != ""; name = c.rules.Exceptions[name] {
				names = append(names, name)
			}
			return names, true
		}
	}
	return names, false
}

// checkChangedSignature compares what a call's arguments and result meant before a change of signature with what they mean now.
func (c *checker) checkChangedSignature(f *resolve.Value, old resolve.Ref, at resolve.CallSite) {
	d, was, name := f.Ref.Decl(), old.Decl(), qualified(f.Ref)
	key := ProblemKey{"signature", name}
	former := *f
	former.Ref = old
	for i, arg := range at.Args {
		n, m := at.ParamFor(f, i), at.ParamFor(&former, i)
		if n < 0 || m < 0 || c.self.Exprs[arg].Op == facts.OpSpread {
			continue
		}
		p, q := d.Params[n], was.Params[m]
		isKept := func(other facts.Param) bool { return other.Name == q.Name }
		switch {
		case q.Name != "" && p.Name != q.Name && slices.ContainsFunc(d.Params, isKept):
			c.report(unadapted, key, f.Ref, "the parameters of %s are in another order: the argument for %s now goes to %s", name, q.Name, p.Name)
			return
		case narrows(spelling(old, q.Type, q.Spelled), spelling(f.Ref, p.Type, p.Spelled)) && c.misfits(f, n, arg, q, p):
			c.report(unadapted, key, f.Ref, "%s of %s%s; check the argument", ParamName(p, n), name, typeChange(q.Spelled, p.Spelled))
			return
		}
	}
	switch {
	case d.Has(facts.Async) && !was.Has(facts.Async) && c.use.Traits&facts.Awaited == 0 && !c.onlyStarts():
		c.report(unadapted, key, f.Ref, "%s is now async, and this call does not await it", name)
	case !d.Has(facts.Async) && was.Has(facts.Async) && c.use.Traits&facts.Awaited != 0 && c.rules.LazyFutures:
		c.report(unadapted, key, f.Ref, "%s is no longer async, and this call awaits it", name)
	case c.use.Traits&facts.Discarded != 0 || d.Has(facts.Async) != was.Has(facts.Async) || !d.Has(facts.Typed) || !was.Has(facts.Typed):
	case differsInPointers(d.Spelled, was.Spelled): // Members are taken from both alike.
	case narrows(d.Spelled, was.Spelled) && (changesShape(d.Spelled, was.Spelled) || gainsNull(was.Spelled, d.Spelled)):
		c.report(unadapted, key, f.Ref, "the result of %s%s; check how it is used", name, typeChange(was.Spelled, d.Spelled))
	}
}

// onlyStarts reports whether the current call starts work that runs without being awaited, in a function that cannot await.
func (c *checker) onlyStarts() bool {
	return !c.rules.LazyFutures && c.use.Traits&facts.Discarded != 0 && !c.self.Decls[c.use.Owner].Has(facts.Async)
}

// misfits reports whether an argument probably does not suit a parameter whose type has changed. The evaluator cannot
// tell `T` from `*T`, so that is read from the written types.
func (c *checker) misfits(f *resolve.Value, n int, arg facts.ExprID, was, is facts.Param) bool {
	wanted, given := c.ParamType(f, n), c.Eval(c.self, arg)
	switch {
	case differsInPointers(was.Spelled, is.Spelled):
		return true
	case c.Accepts(wanted, given):
		return false
	case c.resolverRules.DuckTyping: // A value of another class may have all that is needed.
		return changesShape(was.Spelled, is.Spelled)
	}
	return changesShape(was.Spelled, is.Spelled) || c.Refuses(wanted, given)
}
