package check

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// Exported reports whether code outside a declaration's package may use it, if it can get at what holds it.
func Exported(ref resolve.Ref) bool {
	if isPrivate := ref.Unit.Lang.Checker.PrivateName; isPrivate != nil && isPrivate(ref.Decl().Name) {
		return false
	}
	return accessOf(ref)&(facts.Public|facts.Protected) != 0
}

// accessOf returns who may use a declaration, by its modifiers or else by the language's default.
func accessOf(ref resolve.Ref) facts.Flags {
	d, unmarked := ref.Decl(), ref.Unit.Lang.Checker.Unmarked
	switch {
	case d.Has(facts.Access):
		return d.Flags & facts.Access
	case unmarked == 0, !d.HasTokens(), d.Has(facts.Case | facts.Overrides), ref.Parent().Decl().Has(facts.Interface):
		return facts.Public
	}
	return unmarked
}

// checkAccess reports a use of which every possible target is hidden from it.
func (c *checker) checkAccess(targets []resolve.Ref) {
	if c.use.Traits&facts.Forced != 0 || c.rules.LooseArity || !every(targets, c.isHidden) {
		return
	}
	target, rule := targets[0], "is private"
	switch accessOf(target) {
	case facts.Protected:
		rule = "is protected, and this code is not in a subclass"
	case facts.Internal:
		rule = "is not public, and this code is in another package"
	}
	c.report(certain, ProblemKey{"access", qualified(target)}, target, "%s %s", qualified(target), rule)
}

func (c *checker) isHidden(target resolve.Ref) bool {
	rules := &target.Unit.Lang.Rules
	samePackage := rules.Checker.Unmarked == facts.Internal && target.Unit.Decls[0].Inner == c.self.Decls[0].Inner
	switch accessOf(target) {
	case facts.Confined:
		return c.isConfinedFromHere(target)
	case facts.Internal:
		return rules.Checker.Unmarked == facts.Internal && !samePackage
	case facts.Protected:
		return !samePackage && !target.Decl().Has(facts.Constructor) && c.use.Kind != facts.UseImport && !c.sharesAncestor(target.Parent())
	}
	return false
}

// sharesAncestor reports whether the current use stands in a class that shares an ancestor with another, or that may be mixed into one.
func (c *checker) sharesAncestor(class resolve.Ref) bool {
	return slices.ContainsFunc(c.enclosingClasses(), func(own resolve.Ref) bool {
		return own.Decl().Has(facts.Mixin|facts.Open) || slices.ContainsFunc(c.RepoLineage(c.Canonical(own)), func(ancestor resolve.Ref) bool {
			return c.Derives(c.Canonical(class), ancestor)
		})
	})
}

func (c *checker) isConfinedFromHere(target resolve.Ref) bool {
	rules, sameFile := &target.Unit.Lang.Rules, target.Unit.Path == c.self.Path
	switch {
	case rules.Checker.ModuleFolder != nil:
		return !sameFile && !strings.HasPrefix(c.self.Path, rules.Checker.ModuleFolder(target.Unit.Path)+"/")
	case rules.Checker.ReceiverPrivacy:
		return c.use.Kind == facts.UseCall && c.hasOtherReceiver()
	case !target.Parent().Decl().HoldsMethods() || rules.Resolver.Extensions:
		return !sameFile
	}
	top := target.Parent()
	for top.Parent().Decl().HoldsMethods() {
		top = top.Parent()
	}
	isWithin := func(class resolve.Ref) bool {
		return class == c.Canonical(top) || top.Decl().Has(facts.Mixin) && c.Derives(class, top) || class.Decl().Has(facts.Mixin)
	}
	return !slices.ContainsFunc(c.enclosingClasses(), isWithin) && (!sameFile || c.use.Kind != facts.UseImport && c.use.Kind != facts.UseType)
}

// hasOtherReceiver reports whether the current call is made on something else than self.
func (c *checker) hasOtherReceiver() bool {
	x := c.self.Exprs[c.lastName(c.use)]
	if x.Op != facts.OpMember {
		return false
	}
	receiver := c.self.Exprs[x.A]
	if receiver.Op == facts.OpTypeOf {
		receiver = c.self.Exprs[receiver.A]
	}
	return receiver.Op != facts.OpSelf && receiver.Op != facts.OpSuper && receiver.Op != facts.OpAll
}

// checkStatic reports an instance's member that is taken from its class, and the reverse.
func (c *checker) checkStatic(x facts.Expr, targets []resolve.Ref) {
	isMember := func(static bool) func(resolve.Ref) bool {
		return func(ref resolve.Ref) bool {
			d := ref.Decl()
			return (d.Kind == facts.Method || d.Kind == facts.Field) && d.Has(facts.Static) == static && d.Visible() &&
				!d.Has(facts.Constructor|facts.Case|facts.Inferred|facts.Receives) && ref.Parent().Decl().Kind == facts.Class &&
				ref.Unit.Lang.Checker.InstanceOnlyMembers && (c.use.Kind == facts.UseCall || d.Kind == facts.Field && !c.resolverRules.CapitalisedFunctions)
		}
	}
	if !c.rules.InstanceOnlyMembers || c.rules.Universal[c.self.Name(x)] || c.use.Kind == facts.UseType || c.use.Kind == facts.UseImport {
		return
	}
	target := targets[0]
	key := ProblemKey{"static", qualified(target)}
	switch holders := c.Receivers(x); {
	case every(targets, isMember(false)) && c.lacksInstance(x, holders):
		c.report(certain, key, target, "%s is not static, so this needs an instance", qualified(target))
	case every(targets, isMember(true)) && c.rules.ClassOnlyStatics && x.Op == facts.OpMember && c.use.Kind == facts.UseCall:
		if every(holders, func(v *resolve.Value) bool { return v.Kind == resolve.KindInstance && !v.Super }) {
			c.report(certainIfOld, key, target, "%s is static, so this must name its class", qualified(target))
		}
	}
}

// lacksInstance reports whether a member is taken from a class, or by its bare name in a static method.
func (c *checker) lacksInstance(x facts.Expr, holders []*resolve.Value) bool {
	owner := &c.self.Decls[c.use.Owner]
	inStatic := owner.Kind == facts.Method && owner.Has(facts.Static) && c.self.Decls[owner.Parent].Kind == facts.Class
	if x.Op == facts.OpName {
		return inStatic
	}
	return every(holders, func(v *resolve.Value) bool {
		isOwn := slices.ContainsFunc(c.enclosingClasses(), func(class resolve.Ref) bool { return v.Kind == resolve.KindClass && c.Derives(class, v.Ref) })
		return v.Kind == resolve.KindClass && !v.Super && (!isOwn || inStatic) // PHP's `Base::save()` in a subclass passes $this on.
	})
}
