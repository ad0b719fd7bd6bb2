package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// checkImplicitConstructor checks a call of a class that declares no constructor, and reports whether it is one.
func (c *checker) checkImplicitConstructor(instance *value, declared []*value, at site) bool {
	class := instance.ref
	own := slices.ContainsFunc(declared, func(f *value) bool { return f.ref.parent() == class })
	inherited := slices.ContainsFunc(declared, func(f *value) bool { return !f.ref.Unit.Outside })
	isCanonical := c.rules.Overloads && class.decl().Has(facts.Record) && len(at.args) == len(c.recordFields([]Ref{class}, true))
	if own && !isCanonical || inherited && !class.decl().Has(facts.Record) {
		return false
	}
	lineage := c.containers(instance)
	has := func(flags facts.Flags) bool {
		return slices.ContainsFunc(lineage, func(ref Ref) bool { return ref.decl().Has(flags) })
	}
	switch {
	case has(facts.Open) || class.decl().Kind != facts.Class || class.Unit.Decls[0].Has(facts.SyntaxErrors):
	case has(facts.ByKeyword):
		c.checkFields(class, c.recordFields(lineage, true), at, true)
	case has(facts.Record) && (c.whollySeen(class) || class.decl().Has(facts.Rooted)):
		c.checkFields(class, c.recordFields(lineage, false), at, false)
	case c.rules.PlainConstructors && class.Unit.Lang.PlainConstructors && c.whollySeen(class) && !class.decl().Has(facts.Interface):
		c.checkFields(class, nil, at, false)
	}
	return true
}

// recordFields returns the fields that construct a class, those of its supertypes first.
func (c *checker) recordFields(lineage []Ref, all bool) []Ref {
	var fields []Ref
	for _, class := range slices.Backward(lineage) {
		if !all && !class.decl().Has(facts.Record) {
			continue
		}
		for _, field := range c.children(class, everyField) {
			switch i := slices.IndexFunc(fields, func(f Ref) bool { return f.decl().Name == field.decl().Name }); {
			case field.decl().Has(facts.Static|facts.Inferred) || field.decl().Name == "":
			case i >= 0:
				fields[i] = field
			default:
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// checkLiteral checks a literal that must give every field, as Rust's `Seat { row: 1 }` and Go's `Seat{1}` must.
func (c *checker) checkLiteral(call facts.Expr) {
	if call.Op != facts.OpCall {
		return
	}
	class := c.instance(c.eval(c.self, facts.ExprID(call.A)))
	if class.kind != kInstance || c.isOpen(class) {
		return
	}
	if fields := c.children(class.ref, everyField); len(fields) > 0 {
		c.checkFields(class.ref, fields, site{c.self, c.self.List(call)}, false)
	}
}

// checkFields checks the arguments that give a class's fields. With lenient, other names may be given too.
func (c *checker) checkFields(class Ref, fields []Ref, at site, lenient bool) {
	name, given := class.decl().Name, map[string]bool{}
	for i, id := range at.args {
		arg := c.self.Exprs[id]
		switch label := c.self.Name(arg); {
		case arg.Op == facts.OpSpread || lenient && arg.Op != facts.OpKeyword:
			return
		case arg.Op == facts.OpKeyword:
			given[label] = true
			if !lenient && c.use.Kind == facts.UseCall && !slices.ContainsFunc(fields, func(f Ref) bool { return f.decl().Name == label }) {
				c.report(certain, ProblemKey{"field", name + "." + label}, class, "%s has no field %s", name, label)
				return
			}
		case i < len(fields):
			given[fields[i].decl().Name] = true
		default:
			c.report(certain, ProblemKey{"fields", name}, class, "%s takes %s, but gets %d", name, count(len(fields), "value"), len(at.args))
			return
		}
	}
	for _, field := range fields {
		if d := field.decl(); !given[d.Name] && !d.Has(facts.Omittable) {
			c.report(certain, ProblemKey{"field", name + "." + d.Name}, field, "%s needs a value for its field %s", name, d.Name)
		}
	}
}

// checkObject checks an object literal against the interface that is expected of it.
func (c *checker) checkObject(object Ref) {
	d := object.decl()
	if !c.rules.InterfacesBind || d.Context == facts.Unknown || d.Supers != nil || d.Has(facts.Open) {
		return
	}
	if context := c.self.Exprs[d.Context]; context.Op == facts.OpExpected {
		if callee := c.eval(c.self, facts.ExprID(c.self.Exprs[context.A].A)); len(c.signatures(callee)) > 1 {
			return
		}
	}
	expected := c.eval(c.self, d.Context)
	if expected.kind != kInstance || expected.partial || !expected.ref.decl().Has(facts.Interface) || expected.ref.Unit.Outside {
		return
	}
	c.at(object)
	for _, member := range c.demands(expected.ref) {
		name := member.decl().Name
		if nearest := c.inherited(expected, name, facts.WantAny).declarations(); slices.Contains(nearest, member) && c.children(object, name) == nil {
			c.report(certainIfOld, ProblemKey{"field", qualified(member)}, member, "this object lacks %s", qualified(member))
		}
	}
	isIndexed := !c.inherited(expected, facts.IndexName, facts.WantAny).absent()
	for _, own := range slices.Concat(c.children(object, everyField), c.children(object, everyMethod)) {
		if name := own.decl().Name; !isIndexed && c.whollySeen(expected.ref) && c.inherited(expected, name, facts.WantAny).absent() {
			c.at(own)
			c.report(certainIfOld, ProblemKey{Undeclared, name}, expected.ref, "%s has no member %s", typeLabel(expected.ref), name)
		}
	}
}

func typeLabel(class Ref) string {
	if class.decl().Name == "" {
		return "the expected type"
	}
	return class.decl().Name
}

// checkMatch reports the members of an enum that a match with no default leaves out.
func (c *checker) checkMatch(patterns []facts.ExprID) {
	var covered []Ref
	for _, id := range patterns {
		refs := c.denoted(c.self, id).declarations()
		if len(refs) != 1 || !refs[0].decl().Has(facts.Case) || len(covered) > 0 && refs[0].parent() != covered[0].parent() {
			return
		}
		covered = append(covered, refs[0])
	}
	if covered == nil {
		return
	}
	v := certainIfOld // Earlier code may have ruled a member out.
	if c.rules.LooseMatches {
		v = likelyIfOld
	}
	enum := covered[0].parent()
	for _, member := range slices.Concat(c.children(enum, everyField), c.children(enum, everyMethod)) {
		if d := member.decl(); d.Has(facts.Case) && !d.Has(facts.Omittable) && !slices.Contains(covered, member) {
			c.report(v, ProblemKey{"match", qualified(member)}, member, "this match does not cover %s", qualified(member))
		}
	}
}
