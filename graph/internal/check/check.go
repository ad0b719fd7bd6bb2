// Package check finds the places where code does not fit what it uses, such as a call with too few arguments or a use of a
// name that is gone. It also lists the names that a module offers to its users.
//
// It looks at one version of the code. Whether a problem is new is for the caller to find out, by checking the base too.
// It names no language: differences arrive as lang.CheckerRules.
package check

import (
	"fmt"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// A Level says how sure it is that code fails.
type Level uint8

// The levels, from none to certain.
const (
	Fine Level = iota
	Suspect
	Broken
)

// A Problem is a place where code does not fit what it uses.
//
// The evaluator is no compiler, so a Problem alone proves little. It counts once a change has brought it about, which
// the caller finds by checking the base too. Code that fitted at the base and no longer does is the surer case,
// so there are two levels.
type Problem struct {
	ProblemKey
	From   facts.DeclID
	Pos    facts.Pos
	Code   uint64      // a hash of the use or the declaration that has the problem; see Codes
	Target resolve.Ref // what it does not fit; zero for a name that nothing declares
	// Culprit, if it is not zero, is the type or method that many places may have this one problem with.
	Culprit resolve.Ref
	Reason  string
	// Old is the level for code that stood at the base, and New for code that the change wrote.
	Old, New  Level
	Condition Condition
}

// A ProblemKey says what is wrong, in terms that are the same in both versions of a file.
type ProblemKey struct{ Check, Name string }

// Undeclared is the Check of a name that nothing declares.
const Undeclared = "declared"

// A Condition is a condition of a Problem that takes the whole graph, or the base, to decide.
type Condition uint8

// The conditions.
const (
	Always           Condition = iota
	IfBare                     // a bare name, which is certainly missing if the change took away its import
	IfNoOneElse                // the Target lacks a member, and the value may be of another class that has it
	IfConstructed              // the class From is incomplete, which fails only once it is constructed
	IfNotAdapted               // the code may no longer fit, unless the change edited it too
	IfOverloadIsGone           // a library may have an overload that fits, unless the change took away the one that did
	IfPackageIsRead            // the name may be in a file beside the Target's that is not in the graph
)

// Earlier returns the base's version of a declaration whose signature has changed.
type Earlier func(resolve.Ref) (resolve.Ref, bool)

// A checker finds the problems of one file.
type checker struct {
	*resolve.Resolver
	world         resolve.World
	project       lang.Project
	self          *resolve.Unit
	rules         *lang.CheckerRules
	resolverRules *lang.ResolverRules
	earlier       Earlier
	types         map[*resolve.Unit]map[typeName]facts.ExprID // see typesIn

	use      facts.Use // the place that is being checked
	declKey  uint64    // the Key of the declaration that it is, or 0 for a use
	hashes   func() facts.Hasher
	problems []Problem
}

func newChecker(w resolve.World, r *resolve.Resolver) *checker {
	u := r.View().Unit()
	return &checker{
		Resolver: r, world: w, project: r.View().Project(), self: u, rules: &u.Lang.Checker, resolverRules: &u.Lang.Resolver,
		types: map[*resolve.Unit]map[typeName]facts.ExprID{},
	}
}

// Check returns the places in a file that do not fit what they use.
// It passes over the uses of the skipped declarations, which are indexed by DeclID and may be nil.
func Check(w resolve.World, u *resolve.Unit, earlier Earlier, skipped []bool) []Problem {
	c := newChecker(w, resolve.ForWholeFile(w, u))
	defer c.Release()
	c.earlier, c.hashes = earlier, sync.OnceValue(func() facts.Hasher { return facts.NewHasher(u.File) })
	for _, use := range u.Uses {
		if skipped == nil || !skipped[use.Owner] {
			c.use, c.declKey = use, 0
			c.checkUse()
		}
	}
	for id := range u.Decls {
		if d := &u.Decls[id]; d.HoldsMethods() {
			c.checkClass(u.Ref(facts.DeclID(id)))
		}
	}
	return c.problems
}

// Codes returns the Code of each use and declaration in a file.
func Codes(u *resolve.Unit) map[uint64]bool {
	hashes, codes := facts.NewHasher(u.File), map[uint64]bool{}
	for _, use := range u.Uses {
		codes[hashes.Of(use.Expr)] = true
	}
	for id := range u.Decls {
		codes[u.Decls[id].Key] = true
	}
	return codes
}

func (c *checker) checkUse() {
	x := c.self.Exprs[c.use.Expr]
	switch c.use.Kind {
	case facts.UseCall:
		c.checkName()
		c.checkCall(x)
	case facts.UseImplicit:
		c.checkAwaited()
		if callee := c.self.Exprs[c.lastName(c.use)]; callee.Op == facts.OpMember && (c.self.Name(callee) == facts.ConstructorName || c.rules.Mandatory[c.self.Name(callee)]) {
			c.checkCall(x)
		}
	case facts.UseValue, facts.UseReceiver, facts.UseType, facts.UseImport, facts.UseInherit, facts.UseDecorate:
		c.checkName()
	case facts.UseLiteral:
		c.checkLiteral(x)
	case facts.UseKey:
		c.checkKey(x)
	case facts.UseMatch:
		c.checkMatch(c.self.List(x))
	case facts.UseConvert:
		if pair := c.self.List(x); len(pair) == 2 {
			c.checkConversion(c.Eval(c.self, pair[0]), c.Eval(c.self, pair[1]))
		}
	}
}

// A verdict is a Problem's levels and condition.
type verdict struct {
	old, new  Level
	condition Condition
}

var (
	certain      = verdict{old: Broken, new: Broken}
	certainIfOld = verdict{old: Broken}
	likelyIfOld  = verdict{old: Suspect}
	unadapted    = verdict{old: Suspect, condition: IfNotAdapted}
)

// report notes a problem of the current use.
func (c *checker) report(v verdict, key ProblemKey, target resolve.Ref, format string, args ...any) {
	if v.old == Fine && v.condition != IfBare || expectsFailure(c.self, c.use) || target.Unit != nil && target.Unit.Outside {
		return
	}
	c.problems = append(c.problems, Problem{
		ProblemKey: key, From: c.use.Owner, Pos: c.use.Pos, Code: c.code(), Target: target,
		Reason: fmt.Sprintf(format, args...), Old: v.old, New: v.new, Condition: v.condition,
	})
}

// at makes a declaration the place of the problems that follow.
func (c *checker) at(ref resolve.Ref) {
	c.use, c.declKey = facts.Use{Owner: ref.ID, Pos: ref.Decl().Pos}, ref.Decl().Key
}

// code returns the Problem.Code of the current place.
func (c *checker) code() uint64 {
	if c.declKey != 0 {
		return c.declKey
	}
	return c.hashes().Of(c.use.Expr)
}

// enclosingClasses returns the classes around the current use, innermost first.
func (c *checker) enclosingClasses() []resolve.Ref {
	var classes []resolve.Ref
	for in := c.self.Ref(max(c.use.Owner, c.use.Closure)); in.ID != 0; in = in.Parent() {
		if !in.Decl().HoldsMethods() {
			continue
		}
		if self := c.Self(in); self.Kind == resolve.KindInstance {
			classes = append(classes, c.Canonical(self.Ref))
		}
	}
	return classes
}

// hasKnownMembers reports whether the source spells out all members of a class.
func (c *checker) hasKnownMembers(class resolve.Ref) bool {
	return !slices.ContainsFunc(c.Lineage(class), func(a *resolve.Value) bool { return c.hidesMembers(a) || c.isOpen(a) })
}

// hidesMembers reports whether a supertype is a library's that may have any member.
func (c *checker) hidesMembers(ancestor *resolve.Value) bool {
	if c.rules.Memberless[ancestor.TypeName()] && ancestor.IsLibraryInstance() {
		return false
	}
	return c.MayHaveAnyMember(ancestor)
}

func (c *checker) isOpen(v *resolve.Value) bool {
	return v.Kind == resolve.KindInstance && (v.Ref.Decl().Has(facts.Open) || v.Ref.Unit.Decls[0].Has(facts.SyntaxErrors))
}

// qualified returns a declaration's name with that of its class: "Store.save".
func qualified(ref resolve.Ref) string {
	d, owner := ref.Decl(), ref.Parent().Decl()
	switch {
	case d.Has(facts.Constructor):
		return owner.Name
	case owner.HoldsMethods() && owner.Name != "":
		return owner.Name + "." + d.Name
	}
	return d.Name
}

func every[T any](items []T, pass func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !pass(item) })
}
