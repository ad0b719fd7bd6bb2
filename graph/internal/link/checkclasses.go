package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// checkClass checks a class, an extension or an object against its supertypes.
func (c *checker) checkClass(owner Ref) {
	d := owner.decl()
	if d.Kind == facts.Object && c.rules.LiteralObjects {
		c.checkObject(owner)
		return
	}
	if d.Supers == nil || d.Has(facts.Embeds) || c.self.Decls[0].Has(facts.SyntaxErrors) {
		return
	}
	supers := c.declaredSupers(owner)
	if !slices.ContainsFunc(supers, func(v *value) bool { return v.kind == kInstance && !v.ref.Unit.Outside }) {
		return
	}
	if !d.Has(facts.Interface | facts.Abstract | facts.Mixin) {
		c.checkComplete(owner, supers)
	}
	for _, method := range c.children(owner, everyMethod) {
		c.checkOverride(method, supers)
	}
}

// IsDemand reports whether a member is one that subclasses must supply.
func IsDemand(member Ref) bool {
	d, rules := member.decl(), &member.Unit.Lang.Rules
	if d.Has(facts.HasBody) && !d.Has(facts.Abstract) || d.Has(facts.Omittable) || d.Kind != facts.Method && d.Kind != facts.Field {
		return false
	}
	isConstant := d.Has(facts.Static) && (d.Kind == facts.Field || !rules.OwnMethodsFirst)
	isNamed := d.Name != facts.IndexName && d.Name != facts.CallName
	return d.Has(facts.Abstract) || rules.InterfacesBind && member.parent().decl().Has(facts.Interface) && !isConstant && isNamed
}

// demands returns what a type and its supertypes in the repository leave to their subclasses.
func (e *evaluator) demands(class Ref) []Ref {
	var all []Ref
	for _, ancestor := range e.containers(e.generic(class)) {
		all = append(all, keep(slices.Concat(e.children(ancestor, everyMethod), e.children(ancestor, everyField)), IsDemand)...)
	}
	return all
}

// checkComplete reports the demands of its supertypes that a class does not meet.
func (c *checker) checkComplete(owner Ref, supers []*value) {
	class := c.receiver(owner, false)
	isImpl := owner.decl().Kind == facts.Extension && c.rules.OwnMethodsFirst // It must meet its one trait's demands by itself.
	if class.kind != kInstance && !isImpl || slices.ContainsFunc(c.children(owner, everyMethod), IsDemand) {
		return
	}
	v := certain
	switch {
	case isImpl && !owner.decl().Has(facts.Open):
	case isImpl || c.maySupplyUnseen(class.ref):
		v = likelyIfOld
	case c.rules.AbstractByUse:
		v.proviso = IfConstructed
	}
	c.at(owner)
	for _, super := range supers {
		if super.kind != kInstance {
			continue
		}
		for _, demand := range c.demands(super.ref) {
			meets := func(member Ref) bool { return c.meets(member, demand) }
			if isImpl && (demand.parent() != super.ref || slices.ContainsFunc(c.children(owner, demand.decl().Name), meets)) ||
				!isImpl && slices.ContainsFunc(c.namesakes(class.ref, demand.decl().Name), meets) {
				continue
			}
			c.report(v, ProblemKey{"abstract", qualified(demand)}, demand, "%s does not implement %s", ownerLabel(owner), qualified(demand))
		}
	}
}

func ownerLabel(owner Ref) string {
	if owner.decl().Name == "" {
		return "this anonymous class"
	}
	return owner.decl().Name
}

// maySupplyUnseen reports whether a class may get a member from a library's class, or from generated code.
func (c *checker) maySupplyUnseen(class Ref) bool {
	lineage := c.lineage(class)
	isRooted := slices.ContainsFunc(lineage, func(a *value) bool { return a.kind == kInstance && a.ref.decl().Has(facts.Rooted) })
	return slices.ContainsFunc(lineage, func(a *value) bool { return c.isOpen(a) || c.hidesMembers(a) && !isRooted })
}

// namesakes returns all that a class and its supertypes declare under a name, whether one hides another or not.
func (e *evaluator) namesakes(class Ref, name string) []Ref {
	var found []Ref
	for _, ancestor := range e.lineage(class) {
		if ancestor.kind == kInstance {
			found = append(found, e.declared(ancestor.ref, name)...)
		}
		if e.rules.Extensions {
			found = append(found, e.extending(ancestor, name)...)
		}
	}
	return found
}

func (c *checker) meets(member, demand Ref) bool {
	return !IsDemand(member) && c.mayOverride(member, demand)
}

// mayOverride reports whether two members of one name may be the same one. Only the number of parameters tells for sure.
func (c *checker) mayOverride(member, base Ref) bool {
	d, b := member.decl(), base.decl()
	counts := c.rules.Overloads || c.rules.OwnMethodsFirst
	return !counts || !d.Callable() || !b.Callable() || d.Has(facts.Hidden) || member.Unit.Lang != base.Unit.Lang || len(d.Params) == len(b.Params)
}

// checkOverride reports a method that says it overrides another when it does not, or that cannot stand in for it.
func (c *checker) checkOverride(method Ref, supers []*value) {
	d := method.decl()
	var bases []Ref
	seen := true
	for _, super := range supers {
		if super.kind == kInstance {
			bases = append(bases, c.namesakes(super.ref, d.Name)...)
		}
		seen = seen && super.kind == kInstance && c.whollySeen(super.ref)
	}
	c.at(method)
	key := ProblemKey{"override", qualified(method)}
	overridden := keep(bases, func(base Ref) bool { return c.mayOverride(method, base) })
	switch {
	case d.Has(facts.Hidden) || c.rules.Universal[d.Name] || method.parent().decl().Has(facts.Record):
	case len(overridden) > 0:
		c.checkStandsIn(method, overridden[0])
	case !d.Has(facts.Overrides):
	case len(bases) > 0:
		v := certainIfOld
		if !seen {
			v = likelyIfOld
		}
		c.report(v, key, bases[0], "%s takes %s, but %s, which it overrides, takes %d",
			qualified(method), count(len(d.Params), "parameter"), qualified(bases[0]), len(bases[0].decl().Params))
	case seen && !c.rules.AbstractByUse:
		c.report(certainIfOld, key, supers[0].ref, "%s overrides a method that no supertype has", qualified(method))
	default:
		c.report(likelyIfOld, key, Ref{}, "%s overrides a method that no supertype in this repository has", qualified(method))
	}
}

func (c *checker) checkStandsIn(method, base Ref) {
	d, b := method.decl(), base.decl()
	key := ProblemKey{"override", qualified(method)}
	switch {
	case !b.Callable() || b.Has(facts.Confined) || d.Has(facts.Wrapped|facts.Property) || b.Has(facts.Wrapped) || c.rules.LooseArity:
	case b.Has(facts.Final) && d.Has(facts.Overrides) && !c.rules.AbstractByUse:
		c.report(certainIfOld, key, base, "%s overrides %s, which is final", qualified(method), qualified(base))
	case c.rules.Overloads || !c.rules.DuckTyping:
	case requiredCount(d) > positionCount(b), positionCount(d) < positionCount(b) && !c.rules.ShortOverrides:
		c.report(likelyIfOld, key, base, "%s cannot take the arguments of %s, which it overrides", qualified(method), qualified(base))
	}
}

func requiredCount(d *facts.Decl) int {
	return len(keep(d.Params, func(p facts.Param) bool { return p.Flags&^facts.PositionOnly == 0 }))
}

// positionCount returns how many positional arguments a function names, or a number above any if it gathers the rest.
func positionCount(d *facts.Decl) int {
	if slices.ContainsFunc(d.Params, func(p facts.Param) bool { return p.Flags&facts.Variadic != 0 && p.Name != "" }) {
		return maxValueSize
	}
	return len(keep(d.Params, func(p facts.Param) bool { return p.Flags&(facts.Variadic|facts.Keywords|facts.KeywordOnly) == 0 }))
}

// checkConversion reports a value that lacks a method of the Structural interface which it is used as.
func (c *checker) checkConversion(given, wanted *value) {
	if given.kind != kInstance || given.ref.Unit.Outside || given.ref == wanted.ref {
		return
	}
	if wanted.kind == kLibraryValue {
		for _, name := range c.rules.Interfaces[wanted.name] {
			c.checkHas(given, wanted.name, name, given.ref)
		}
	}
	if wanted.kind != kInstance || !wanted.ref.decl().Has(facts.Structural) {
		return
	}
	for _, ancestor := range c.containers(wanted) {
		for _, base := range c.children(ancestor, everyMethod) {
			methods := c.checkHas(given, typeLabel(wanted.ref), base.decl().Name, base)
			differs := func(f *value) bool {
				return len(f.ref.decl().Params) != len(base.decl().Params) || resultCount(f.ref) != resultCount(base)
			}
			if every(methods, differs) {
				c.report(certain, ProblemKey{"implements", given.typeName() + " " + qualified(base)}, c.changedOf(methods[0].ref, base),
					"%s is used as %s, but its method %s has another signature", typeLabel(given.ref), typeLabel(wanted.ref), base.decl().Name)
			}
		}
	}
}

// checkHas reports a method that a value lacks, and otherwise returns it.
func (c *checker) checkHas(given *value, wanted, name string, target Ref) []*value {
	found := c.inherited(given, name, facts.WantAny)
	if !found.absent() {
		return found.functions()
	}
	v := c.packageVerdict(given.ref.Unit.Decls[0].Inner)
	if !found.missing && lang.Capitalised(name) && slices.ContainsFunc(c.lineage(given.ref), c.mayLendMethods) {
		v = likelyIfOld
	}
	if target == given.ref { // It is a library's interface, known only by its name.
		v.new = Fine
	}
	c.report(v, ProblemKey{"implements", given.typeName() + " " + wanted + "." + name}, target,
		"%s is used as %s, but has no method %s", typeLabel(given.ref), wanted, name)
	return nil
}

// mayLendMethods reports whether a type that another embeds, or is defined by, may have methods that cannot be seen.
// A slice, a map or a predeclared type other than an interface has none.
func (e *evaluator) mayLendMethods(v *value) bool {
	return v.kind == kUnknown || v.library() && (lang.Capitalised(v.typeName()) || e.rules.Interfaces[v.typeName()] != nil)
}

// changedOf returns the first of two declarations if its signature has changed, and else the second.
func (c *checker) changedOf(first, second Ref) Ref {
	if _, changed := c.earlier(first); changed {
		return first
	}
	return second
}
