package link

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// checkName checks that the name which a use ends in exists, and may be used from here and in this way.
func (c *checker) checkName() {
	id := c.named(c.use)
	x := c.self.Exprs[id]
	if x.Op != facts.OpName && x.Op != facts.OpMember && x.Op != facts.OpFirst {
		return
	}
	c.checkAwaited()
	var targets []Ref
	for _, v := range c.denoted(c.self, id).options() {
		targets = append(targets, v.declarations()...)
	}
	if targets == nil {
		c.checkDeclared(x)
		c.checkQualifier(x)
		return
	}
	if c.use.Kind != facts.UseCall { // A call's arguments pick among overloads first.
		c.checkAccess(targets)
	}
	c.checkStatic(x, targets)
	isInactive := func(ref Ref) bool { return ref.Unit.Decls[0].Has(facts.Inactive) }
	if name := c.self.Name(x); every(targets, isInactive) && !isInactive(Ref{Unit: c.self}) {
		c.report(certainIfOld, ProblemKey{"built", name}, targets[0], "%s is left only in %s, which the default build leaves out", name, targets[0].Unit.Path)
	}
}

func (c *checker) checkDeclared(x facts.Expr) {
	if x.Op == facts.OpFirst || c.use.Traits&facts.Quoted != 0 {
		return
	}
	if c.absence(c.use, false) != Missing || c.supplied(c.use) || c.self.Decls[0].Has(facts.SyntaxErrors) {
		return
	}
	name := c.self.Name(x)
	key := ProblemKey{Undeclared, name}
	if x.Op == facts.OpName {
		if len(c.children(Ref{Unit: c.self}, name)) == 0 { // Otherwise it is its import that has the problem.
			c.report(c.bareVerdict(x), key, Ref{Unit: c.self}, "%s is not declared or imported", name)
		}
		return
	}
	holders := c.holders(x)
	if len(holders) != 1 || c.harmless(c.use) {
		return
	}
	switch holder := holders[0]; holder.kind {
	case kSpace:
		if files := c.published(c.self.Lang, holder.name, files); c.rules.ClosedPackages && len(files) > 0 {
			c.report(c.packageVerdict(holder.name), key, files[0], "the package in %s has no %s", path.Dir(files[0].Unit.Path), name)
		}
	case kModule:
		if file := holder.ref.Unit; !file.Decls[0].Has(facts.SyntaxErrors) {
			c.report(c.moduleVerdict(holder.ref), key, Ref{Unit: file}, "%s has no %s", file.Path, name)
		}
	case kClass, kInstance:
		if holder.ref.decl().Kind == facts.Class && c.whollySeen(holder.ref) {
			c.report(c.memberVerdict(holder), key, holder.ref, "%s has no member %s", holder.ref.decl().Name, name)
		}
	}
}

// checkQualifier checks the package in a type such as `http.Handler`, which is no use of its own.
func (c *checker) checkQualifier(x facts.Expr) {
	if x.Op != facts.OpMember || c.self.Exprs[x.A].Op != facts.OpName || c.self.Exprs[x.A].Want != facts.WantType {
		return
	}
	if name := c.self.Name(c.self.Exprs[x.A]); c.denoted(c.self, facts.ExprID(x.A)).missing && !c.isGlobal(name) && c.rules.ClosedPackages {
		c.report(verdict{proviso: IfBare}, ProblemKey{Undeclared, name}, Ref{Unit: c.self}, "%s is not imported", name)
	}
}

func (c *checker) bareVerdict(x facts.Expr) verdict {
	isMethod := c.rules.CheckedMembers && x.Want == facts.WantMethod
	switch {
	case c.self.Decls[0].Has(facts.Open) || c.self.Decls[c.use.Owner].Has(facts.Open):
		return verdict{}
	case c.use.Kind == facts.UseReceiver && slices.ContainsFunc(c.self.Decls, func(d facts.Decl) bool { return d.Has(facts.SelfNamed) }):
		return verdict{proviso: IfBare} // It may be the name that an imported library gives itself.
	case c.rules.ClosedPackages:
		return c.packageVerdict(c.self.Decls[0].Inner)
	case c.rules.AllGlobalsKnown, isMethod && every(c.around(), c.whollySeen):
		return certain
	}
	return verdict{proviso: IfBare}
}

// moduleVerdict judges a name that a module lacks.
func (c *checker) moduleVerdict(module Ref) verdict {
	l := module.Unit.Lang
	switch {
	case module.Decl != 0: // A library may declare more of a namespace.
		return certainIfOld
	case l.IsPackage != nil && l.IsPackage(module.Unit.Path): // It may be a submodule that is generated or compiled.
		return verdict{old: Broken, new: Suspect}
	}
	return certain
}

func (c *checker) packageVerdict(space string) verdict {
	if c.world.Has(spaceKey(c.self.Lang, space, unseenNames)) {
		return likelyIfOld
	}
	return verdict{Broken, Broken, IfPackageIsRead}
}

// memberVerdict judges a member that a class lacks, though all its supertypes are known.
func (c *checker) memberVerdict(holder *value) verdict {
	switch {
	case c.rules.ClosedPackages:
		return c.packageVerdict(holder.ref.Unit.Decls[0].Inner)
	case c.rules.CheckedMembers:
		return certain
	case !c.rules.DuckTyping: // A library may extend the class, as C#'s and Kotlin's do.
		return likelyIfOld
	case c.rules.OpenClasses || c.use.Kind != facts.UseCall && c.rules.OpenObjects && holder.kind != kClass:
		return verdict{Suspect, Suspect, IfNoOneElse}
	}
	return verdict{Broken, Broken, IfNoOneElse}
}

// Exported reports whether code outside a declaration's package may use it, if it can get at what holds it.
func Exported(ref Ref) bool {
	d, rules := ref.decl(), &ref.Unit.Lang.Rules
	switch {
	case rules.CapitalsExport:
		return lang.Capitalised(d.Name)
	case rules.PrivateName != nil && rules.PrivateName(d.Name):
		return false
	}
	return accessOf(ref)&(facts.Public|facts.Protected) != 0
}

// accessOf returns who may use a declaration, by its modifiers or else by the language's default.
func accessOf(ref Ref) facts.Flags {
	d, unmarked := ref.decl(), ref.Unit.Lang.Unmarked
	switch {
	case d.Has(facts.Access):
		return d.Flags & facts.Access
	case unmarked == 0, !d.HasTokens(), d.Has(facts.Case | facts.Overrides), ref.parent().decl().Has(facts.Interface):
		return facts.Public
	}
	return unmarked
}

// checkAccess reports a use of which every possible target is hidden from it.
func (c *checker) checkAccess(targets []Ref) {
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

func (c *checker) isHidden(target Ref) bool {
	rules := &target.Unit.Lang.Rules
	samePackage := rules.Unmarked == facts.Internal && target.Unit.Decls[0].Inner == c.self.Decls[0].Inner
	switch accessOf(target) {
	case facts.Confined:
		return c.isConfinedFromHere(target)
	case facts.Internal:
		return rules.Unmarked == facts.Internal && !samePackage
	case facts.Protected:
		return !samePackage && !target.decl().Has(facts.Constructor) && c.use.Kind != facts.UseImport && !c.isKin(target.parent())
	}
	return false
}

// isKin reports whether the current use stands in a class that shares an ancestor with another, or that may be mixed into one.
func (c *checker) isKin(class Ref) bool {
	return slices.ContainsFunc(c.around(), func(own Ref) bool {
		return own.decl().Has(facts.Mixin|facts.Open) || slices.ContainsFunc(c.containers(c.generic(own)), func(ancestor Ref) bool {
			return c.derives(c.canonical(class), ancestor)
		})
	})
}

func (c *checker) isConfinedFromHere(target Ref) bool {
	rules, sameFile := &target.Unit.Lang.Rules, target.Unit.Path == c.self.Path
	switch {
	case rules.ModuleFolder != nil:
		return !sameFile && !strings.HasPrefix(c.self.Path, rules.ModuleFolder(target.Unit.Path)+"/")
	case rules.ReceiverPrivacy:
		return c.use.Kind == facts.UseCall && c.hasOtherReceiver()
	case !target.parent().decl().HoldsMethods() || rules.Extensions:
		return !sameFile
	}
	top := target.parent()
	for top.parent().decl().HoldsMethods() {
		top = top.parent()
	}
	isWithin := func(class Ref) bool {
		return class == c.canonical(top) || top.decl().Has(facts.Mixin) && c.derives(class, top) || class.decl().Has(facts.Mixin)
	}
	return !slices.ContainsFunc(c.around(), isWithin) && (!sameFile || c.use.Kind != facts.UseImport && c.use.Kind != facts.UseType)
}

// hasOtherReceiver reports whether the current call is made on something else than self.
func (c *checker) hasOtherReceiver() bool {
	x := c.self.Exprs[c.named(c.use)]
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
func (c *checker) checkStatic(x facts.Expr, targets []Ref) {
	isMember := func(static bool) func(Ref) bool {
		return func(ref Ref) bool {
			d := ref.decl()
			return (d.Kind == facts.Method || d.Kind == facts.Field) && d.Has(facts.Static) == static && d.Visible() &&
				!d.Has(facts.Constructor|facts.Case|facts.Inferred|facts.Receives) && ref.parent().decl().Kind == facts.Class &&
				ref.Unit.Lang.InstanceOnlyMembers && (c.use.Kind == facts.UseCall || d.Kind == facts.Field && !c.rules.CapitalisedFunctions)
		}
	}
	if !c.rules.InstanceOnlyMembers || c.rules.Universal[c.self.Name(x)] || c.use.Kind == facts.UseType || c.use.Kind == facts.UseImport {
		return
	}
	target := targets[0]
	key := ProblemKey{"static", qualified(target)}
	switch holders := c.holders(x); {
	case every(targets, isMember(false)) && c.lacksInstance(x, holders):
		c.report(certain, key, target, "%s is not static, so this needs an instance", qualified(target))
	case every(targets, isMember(true)) && c.rules.ClassOnlyStatics && x.Op == facts.OpMember && c.use.Kind == facts.UseCall:
		if every(holders, func(v *value) bool { return v.kind == kInstance && !v.super }) {
			c.report(certainIfOld, key, target, "%s is static, so this must name its class", qualified(target))
		}
	}
}

// lacksInstance reports whether a member is taken from a class, or by its bare name in a static method.
func (c *checker) lacksInstance(x facts.Expr, holders []*value) bool {
	owner := &c.self.Decls[c.use.Owner]
	inStatic := owner.Kind == facts.Method && owner.Has(facts.Static) && c.self.Decls[owner.Parent].Kind == facts.Class
	if x.Op == facts.OpName {
		return inStatic
	}
	return every(holders, func(v *value) bool {
		isOwn := slices.ContainsFunc(c.around(), func(class Ref) bool { return v.kind == kClass && c.derives(class, v.ref) })
		return v.kind == kClass && !v.super && (!isOwn || inStatic) // PHP's `Base::save()` in a subclass passes $this on.
	})
}

// checkAwaited reports a member that is taken from the future which an async function returns, as in `rows().length`.
func (c *checker) checkAwaited() {
	x := c.self.Exprs[c.named(c.use)]
	if x.Op != facts.OpMember || c.rules.FutureMembers == nil || c.rules.FutureMembers[c.self.Name(x)] {
		return
	}
	call := c.self.Exprs[c.self.Plain(facts.ExprID(x.A))]
	if call.Op != facts.OpCall {
		return
	}
	functions := c.denoted(c.self, facts.ExprID(call.A)).functions()
	if every(functions, isAsync) && c.use.Traits&facts.Assigned == 0 {
		f := functions[0].ref
		c.report(verdict{old: Broken, new: Suspect}, ProblemKey{"await", qualified(f)}, f,
			"%s is async, but its result is used here without await", qualified(f))
	}
}

func isAsync(f *value) bool { return f.ref.decl().Has(facts.Async) && !f.ref.decl().Has(facts.Wrapped) }
