package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// checkCall checks a call's arguments, and what it does with the results.
func (c *checker) checkCall(call facts.Expr) {
	if call.Op != facts.OpCall {
		return
	}
	at, callee := site{c.self, c.self.List(call)}, c.denoted(c.self, facts.ExprID(call.A))
	functions := callee.functions()
	switch instance := c.instance(callee); {
	case callee.kind == kClass && instance.kind == kInstance:
		c.checkAccess([]Ref{instance.ref})
		if len(at.args) == 1 && instance.ref.decl().Has(facts.Structural) { // It is a conversion.
			c.checkConversion(c.eval(c.self, at.args[0]), instance)
		}
		functions = c.constructors(instance)
		if c.checkImplicitConstructor(instance, functions, at) {
			return
		}
	case callee.kind == kVariable && c.rules.TupleArguments: // Its type is a signature.
		functions = c.force(callee).functions()
	}
	if len(functions) == 0 {
		return
	}
	at = c.withKeywords(at, functions)
	fitting := keep(functions, func(f *value) bool {
		return c.rules.LooseArity || f.ref.Unit.Lang.LooseArity || hasOtherSignature(f.ref) || c.misfit(f, at) == ""
	})
	if len(fitting) == 0 {
		c.reportMisfit(functions, at)
		return
	}
	var targets []Ref
	for _, f := range fitting {
		targets = append(targets, f.ref)
	}
	c.checkAccess(targets)
	if chosen := best(c.evaluator, c.choose(fitting, at), func(f *value) Ref { return f.ref }); len(chosen) == 1 {
		c.checkFitted(chosen[0], at)
	}
}

// hasOtherSignature reports whether callers see something else than a function's own parameters: a decorator's wrapper,
// or the declared type in `const log: Logger = (text, level) => {}`.
func hasOtherSignature(f Ref) bool {
	return f.decl().Has(facts.Wrapped) || f.decl().Context != facts.Unknown
}

// withKeywords reads pairs such as Ruby's `pad(s, width: 2)` as keywords if the function takes any, and else as one hash.
func (c *checker) withKeywords(at site, functions []*value) site {
	takesKeywords := slices.ContainsFunc(functions[0].ref.decl().Params, func(p facts.Param) bool {
		return p.Flags&(facts.KeywordOnly|facts.Keywords) != 0
	})
	var args, pairs []facts.ExprID
	for _, id := range at.args {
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
	return site{at.unit, append(args, pairs...)}
}

func (c *checker) reportMisfit(functions []*value, at site) {
	f := prefer(functions, func(f *value) bool {
		_, changed := c.earlier(f.ref)
		return changed
	})[0]
	_, changed := c.earlier(f.ref)
	v, owner := certain, f.ref.parent()
	switch {
	case f.ref.Unit.Decls[0].Has(facts.SyntaxErrors) && !changed || c.self.Decls[0].Has(facts.SyntaxErrors) && !changed:
		return
	case c.rules.Overloads && !changed && (!c.rules.CheckedMembers || owner.decl().HoldsMethods() && !c.whollySeen(owner)):
		v = certainIfOld // A library may have a further overload.
	case c.rules.DuckTyping && !changed && !f.exact && owner.decl().HoldsMethods() && !f.ref.decl().Has(facts.Constructor):
		v.new = Suspect // The receiver may be of a subclass, whose method takes other arguments.
	}
	name := f.ref.decl().Name
	if f.ref.decl().Has(facts.Constructor) || name == "" {
		name = c.self.Name(c.self.Exprs[c.named(c.use)])
	}
	if name == constructors || name == "" {
		name = qualified(f.ref)
	}
	c.report(v, ProblemKey{"arguments", qualified(f.ref)}, f.ref, "%s %s", name, c.misfit(f, at))
}

// checkFitted checks a call whose arguments fit the one function that it means.
func (c *checker) checkFitted(f *value, at site) {
	d, name := f.ref.decl(), qualified(f.ref)
	if wanted, given := int(c.use.Results), resultCount(f.ref); wanted > 0 && given != wanted {
		c.report(certain, ProblemKey{"results", name}, f.ref, "%s returns %s, but the code here takes %d", name, count(given, "value"), wanted)
	}
	if isAsync(f) && c.rules.LazyFutures && c.use.Traits&facts.Discarded != 0 {
		c.report(verdict{old: Broken, new: Suspect}, ProblemKey{"await", name}, f.ref, "%s is async, so without await it never runs", name)
	}
	owner := &c.self.Decls[c.use.Owner]
	if d.Has(facts.Suspends) && owner.Callable() && !owner.Has(facts.Suspends) && c.use.Closure == 0 && c.self.Lang == f.ref.Unit.Lang {
		c.report(certainIfOld, ProblemKey{"suspends", name}, f.ref, "%s suspends, so %s must too", name, owner.Name)
	}
	for _, thrown := range d.Throws {
		c.checkHandled(f.ref, c.eval(f.ref.Unit, thrown))
	}
	for i, arg := range at.args {
		if c.rules.Shallowest && c.self.Exprs[arg].Op != facts.OpSpread {
			c.checkConversion(c.eval(c.self, arg), c.paramType(f, paramFor(f, at, i)))
		}
	}
	if old, changed := c.earlier(f.ref); changed {
		c.suspect(f, old, at)
	}
}

// resultCount returns how many values a function returns, in a language whose functions may return several.
func resultCount(f Ref) int {
	if result := f.Unit.Exprs[f.decl().Type]; result.Op == facts.OpTuple {
		return len(f.Unit.List(result))
	}
	return 1
}

// checkHandled reports an exception that the language wants caught or declared, and that is neither.
func (c *checker) checkHandled(f Ref, thrown *value) {
	if c.rules.Exceptions == nil || c.use.Closure != 0 || !c.self.Decls[c.use.Owner].Callable() || thrown.typeName() == "" {
		return
	}
	names, known := c.exceptionNames(thrown)
	if slices.Contains(names, lang.Unchecked) {
		return
	}
	for _, h := range c.self.Handlers {
		if !h.Covers(c.use.Pos) {
			continue
		}
		caught := c.eval(c.self, h.Type).typeName()
		if caught == "" || !known || slices.Contains(names, caught) {
			return
		}
	}
	v := certain
	if !known {
		v = likelyIfOld
	}
	c.report(v, ProblemKey{"throws", qualified(f) + " " + names[0]}, f,
		"%s throws %s, which is neither caught nor declared here", qualified(f), names[0])
}

// exceptionNames returns the names of an exception and its supertypes, and whether those are all.
func (e *evaluator) exceptionNames(thrown *value) (names []string, known bool) {
	ancestors := []*value{thrown}
	if thrown.kind == kInstance {
		ancestors = e.lineage(thrown.ref)
	}
	for _, ancestor := range ancestors {
		names = append(names, ancestor.typeName())
		if _, listed := e.rules.Exceptions[ancestor.typeName()]; listed && ancestor.library() {
			for name := e.rules.Exceptions[ancestor.typeName()]; name != ""; name = e.rules.Exceptions[name] {
				names = append(names, name)
			}
			return names, true
		}
	}
	return names, false
}

// suspect compares what a call's arguments and result meant before a change of signature with what they mean now.
func (c *checker) suspect(f *value, old Ref, at site) {
	d, was, name := f.ref.decl(), old.decl(), qualified(f.ref)
	key := ProblemKey{"signature", name}
	former := *f
	former.ref = old
	for i, arg := range at.args {
		n, m := paramFor(f, at, i), paramFor(&former, at, i)
		if n < 0 || m < 0 || c.self.Exprs[arg].Op == facts.OpSpread {
			continue
		}
		p, q := d.Params[n], was.Params[m]
		isKept := func(other facts.Param) bool { return other.Name == q.Name }
		switch {
		case q.Name != "" && p.Name != q.Name && slices.ContainsFunc(d.Params, isKept):
			c.report(unadapted, key, f.ref, "the parameters of %s are in another order: the argument for %s now goes to %s", name, q.Name, p.Name)
			return
		case narrows(spelling(old, q.Type, q.Spelled), spelling(f.ref, p.Type, p.Spelled)) && !c.suits(f, n, arg, q, p):
			c.report(unadapted, key, f.ref, "%s of %s%s; check the argument", paramName(p, n), name, typeChange(q.Spelled, p.Spelled))
			return
		}
	}
	switch {
	case d.Has(facts.Async) && !was.Has(facts.Async) && c.use.Traits&facts.Awaited == 0:
		c.report(unadapted, key, f.ref, "%s is now async, and this call does not await it", name)
	case !d.Has(facts.Async) && was.Has(facts.Async) && c.use.Traits&facts.Awaited != 0 && c.rules.LazyFutures:
		c.report(unadapted, key, f.ref, "%s is no longer async, and this call awaits it", name)
	case c.use.Traits&facts.Discarded != 0 || d.Has(facts.Async) != was.Has(facts.Async) || !d.Has(facts.Typed) || !was.Has(facts.Typed):
	case narrows(spelling(f.ref, d.Type, d.Spelled), spelling(old, was.Type, was.Spelled)):
		c.report(unadapted, key, f.ref, "the result of %s%s; check how it is used", name, typeChange(was.Spelled, d.Spelled))
	}
}

// suits reports whether an argument is known to suit a parameter whose type has changed. The evaluator cannot tell
// `T` from `*T` or `T | None`, so it has a say only where the types differ in more than that.
func (c *checker) suits(f *value, n int, arg facts.ExprID, was, is facts.Param) bool {
	return skeleton(was.Spelled) == skeleton(is.Spelled) && c.match(c.paramType(f, n), c.eval(c.self, arg)) >= topType
}
