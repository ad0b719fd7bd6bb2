package link

import (
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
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
	Code   uint64 // a hash of the use or the declaration that has the problem; see Codes
	Target Ref    // what it does not fit; zero for a name that nothing declares
	Reason string
	// Old is the level for code that stood at the base, and New for code that the change wrote.
	Old, New Level
	Proviso  Proviso
}

// A ProblemKey says what is wrong, in terms that are the same in both versions of a file.
type ProblemKey struct{ Check, Name string }

// Undeclared is the Check of a name that nothing declares.
const Undeclared = "declared"

// A Proviso is a condition of a Problem that takes the whole graph, or the base, to decide.
type Proviso uint8

// The provisos.
const (
	Always          Proviso = iota
	IfBare                  // a bare name, which is certainly missing if the change took away its import
	IfNoOneElse             // the Target lacks a member, and the value may be of another class that has it
	IfConstructed           // the class From is incomplete, which fails only once it is constructed
	IfNotAdapted            // the code may no longer fit, unless the change edited it too
	IfPackageIsRead         // the name may be in a file beside the Target's that is not in the graph
)

// Earlier returns the base's version of a declaration whose signature has changed.
type Earlier func(Ref) (Ref, bool)

// A checker finds the problems of one file.
type checker struct {
	*evaluator
	earlier  Earlier
	hashes   facts.Hasher
	use      facts.Use
	code     uint64
	problems []Problem
}

// Check returns the places in a file that do not fit what they use.
func Check(w World, u *Unit, earlier Earlier) []Problem {
	c := &checker{evaluator: newEvaluator(w, u), earlier: earlier, hashes: facts.NewHasher(u.File)}
	for id := range u.Decls {
		if u.Decls[id].Kind == facts.Class { // See File.
			c.lineage(Ref{u, facts.DeclID(id)})
		}
	}
	for _, use := range u.Uses {
		c.use, c.code = use, c.hashes.Of(use.Expr)
		c.checkUse()
	}
	for id := range u.Decls {
		if d := &u.Decls[id]; d.HoldsMethods() {
			c.checkClass(Ref{u, facts.DeclID(id)})
		}
	}
	return c.problems
}

// Codes returns the Code of each use and declaration in a file.
func Codes(u *Unit) map[uint64]bool {
	hashes, codes := facts.NewHasher(u.File), map[uint64]bool{}
	for _, use := range u.Uses {
		codes[hashes.Of(use.Expr)] = true
	}
	for id := range u.Decls {
		codes[u.Decls[id].Key] = true
	}
	return codes
}

// DependencyKey returns the key that is read by every file whose linking looks at a declaration.
func DependencyKey(ref Ref) uint64 { return ref.Unit.dependencyKeys[ref.Decl] }

func (c *checker) checkUse() {
	x := c.self.Exprs[c.use.Expr]
	switch c.use.Kind {
	case facts.UseCall:
		c.checkName()
		c.checkCall(x)
	case facts.UseImplicit:
		c.checkAwaited()
		if callee := c.self.Exprs[c.named(c.use)]; callee.Op == facts.OpMember && (c.self.Name(callee) == constructors || c.rules.Mandatory[c.self.Name(callee)]) {
			c.checkCall(x)
		}
	case facts.UseValue, facts.UseReceiver, facts.UseType, facts.UseImport, facts.UseInherit, facts.UseDecorate:
		c.checkName()
	case facts.UseLiteral:
		c.checkLiteral(x)
	case facts.UseMatch:
		c.checkMatch(c.self.List(x))
	case facts.UseConvert:
		if pair := c.self.List(x); len(pair) == 2 {
			c.checkConversion(c.eval(c.self, pair[0]), c.eval(c.self, pair[1]))
		}
	}
}

// A verdict is a Problem's levels and proviso.
type verdict struct {
	old, new Level
	proviso  Proviso
}

var (
	certain      = verdict{old: Broken, new: Broken}
	certainIfOld = verdict{old: Broken}
	likelyIfOld  = verdict{old: Suspect}
	unadapted    = verdict{old: Suspect, proviso: IfNotAdapted}
)

// report notes a problem of the current use.
func (c *checker) report(v verdict, key ProblemKey, target Ref, format string, args ...any) {
	if v.old == Fine && v.proviso != IfBare || expectsFailure(c.self, c.use) || target.Unit != nil && target.Unit.Outside {
		return
	}
	c.problems = append(c.problems, Problem{
		ProblemKey: key, From: c.use.Owner, Pos: c.use.Pos, Code: c.code, Target: target,
		Reason: fmt.Sprintf(format, args...), Old: v.old, New: v.new, Proviso: v.proviso,
	})
}

// at makes a declaration the place of the problems that follow.
func (c *checker) at(ref Ref) {
	c.use, c.code = facts.Use{Owner: ref.Decl, Pos: ref.decl().Pos}, ref.decl().Key
}

// around returns the classes around the current use, innermost first.
func (c *checker) around() []Ref {
	var classes []Ref
	for in := (Ref{c.self, max(c.use.Owner, c.use.Closure)}); in.Decl != 0; in = in.parent() {
		if !in.decl().HoldsMethods() {
			continue
		}
		if self := c.receiver(in, false); self.kind == kInstance {
			classes = append(classes, c.canonical(self.ref))
		}
	}
	return classes
}

func (e *evaluator) derives(class, from Ref) bool {
	return slices.ContainsFunc(e.lineage(class), func(ancestor *value) bool { return ancestor.ref == from })
}

// whollySeen reports whether the source spells out all members of a class.
func (e *evaluator) whollySeen(class Ref) bool {
	return !slices.ContainsFunc(e.lineage(class), func(a *value) bool { return e.hidesMembers(a) || e.isOpen(a) })
}

// hidesMembers reports whether a supertype is a library's that may have any member.
func (e *evaluator) hidesMembers(ancestor *value) bool {
	if e.rules.Memberless[ancestor.typeName()] && ancestor.library() {
		return false
	}
	return ancestor.kind != kInstance || ancestor.ref.Unit.Outside && !e.complete(ancestor.ref)
}

func (e *evaluator) isOpen(v *value) bool {
	return v.kind == kInstance && (v.ref.decl().Has(facts.Open) || v.ref.Unit.Decls[0].Has(facts.SyntaxErrors))
}

// qualified returns a declaration's name with that of its class: "Store.save".
func qualified(ref Ref) string {
	d, owner := ref.decl(), ref.parent().decl()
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
