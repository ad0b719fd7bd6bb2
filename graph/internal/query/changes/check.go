package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/check"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A problem is a check.Problem that holds on to no version of another file, so that it can be kept between saves.
type problem struct {
	check.Problem
	target  string // an id
	culprit string // an id, or ""
	isNew   bool   // the change wrote the code that has it
}

// check reports the problems that the change has brought about: those that a file has now and did not have at the base.
func (c *comparison) check(ctx context.Context) error {
	earlier := map[resolve.Ref]resolve.Ref{}
	for _, ch := range c.changes {
		if ch.decl.Callable() && ch.how != model.Added && ch.how != model.Removed && ch.decl.Header != ch.old.decl.Header {
			earlier[ch.ref] = ch.old.ref
		}
	}
	was := func(ref resolve.Ref) (resolve.Ref, bool) {
		old, ok := earlier[ref]
		return old, ok
	}
	files, known := c.affectedFiles(), c.kept.problemsValidFor(c.now)
	found, err := parallel.Map(ctx, len(files), func(i int) []problem {
		file := c.now.At(files[i])
		if problems, ok := known[file]; ok {
			return problems
		}
		return c.newProblems(file, check.Check(c.now.World(), file.Unit(), was, c.undisturbed(files[i])))
	})
	if err != nil {
		return err
	}
	c.kept.checked, c.kept.problems = c.now, map[*index.File][]problem{}
	var causes []cause
	places := map[cause][]judged{}
	for i, id := range files {
		c.kept.problems[c.now.At(id)] = found[i]
		for _, p := range found[i] {
			place, why := c.judgeProblem(id, p), cause{p.culprit, p.Name}
			switch {
			case place.level == check.Fine:
			case why.culprit == "" || p.target == why.culprit:
				c.report(place.level, place.use)
			case places[why] == nil:
				causes, places[why] = append(causes, why), []judged{place}
			default:
				places[why] = append(places[why], place)
			}
		}
	}
	for _, why := range causes {
		c.reportOnce(why.culprit, places[why])
	}
	return nil
}

// A cause is what a type has not been brought up to date with: the type's or method's id, and the problem's name.
type cause struct{ culprit, name string }

// A judged is a use with its verdict.
type judged struct {
	level check.Level
	use   model.Broken
}

// fewPlaces is how many places of one cause are listed when the change has edited the culprit's file.
const fewPlaces = 3

// reportOnce reports an outdated type where it must be mended. For example, after an interface gains a method, a mock
// is reported and not each of the tests that use it.
func (c *comparison) reportOnce(culprit string, places []judged) {
	n, exists := c.now.Node(model.FileOf(culprit), culprit)
	_, isEdited := c.before[model.FileOf(culprit)]
	if !exists || len(places) == 1 || isEdited && len(places) <= fewPlaces {
		for _, place := range places {
			c.report(place.level, place.use)
		}
		return
	}
	first := places[0].use
	reason := fmt.Sprintf("%s (at %s:%d and %d more)", first.Reason, first.Site.File, first.Site.Line, len(places)-1)
	c.report(places[0].level, model.Broken{From: c.now.Symbol(n), Site: c.now.At(n.File).Site(c.now.Decl(n).Pos), Target: first.Target, Reason: reason})
}

// newProblems returns those of a file's problems that it did not have at the base.
func (c *comparison) newProblems(file *index.File, found []check.Problem) []problem {
	old, changed := c.before[file.Path()]
	if !changed {
		old = file
	}
	found = slices.DeleteFunc(found, func(p check.Problem) bool { return p.Condition == check.IfBare && !imports(old, p.Name) })
	if len(found) == 0 || !file.IsSource() {
		return nil
	}
	had, codes := map[check.ProblemKey][]check.Problem{}, map[uint64]bool{}
	for _, origin := range c.origins(file, old) {
		maps.Copy(codes, check.Codes(origin.Unit()))
		for _, p := range check.Check(c.baseWorld(), origin.Unit(), func(resolve.Ref) (resolve.Ref, bool) { return resolve.Ref{}, false }, nil) {
			had[p.ProblemKey] = append(had[p.ProblemKey], p)
		}
	}
	var problems []problem
	for _, p := range found {
		isNew := !codes[p.Code]
		// New code that repeats an old problem shows that the evaluator misreads it.
		if slices.ContainsFunc(had[p.ProblemKey], func(q check.Problem) bool { return isNew || q.Code == p.Code }) || c.underOldName(p, had) {
			continue
		}
		kept := problem{Problem: p, isNew: isNew}
		if p.Target.Unit != nil {
			kept.target = c.fileOf(p.Target.Unit).SymbolID(p.Target.Unit.Symbol(p.Target.ID))
		}
		if u := p.Culprit.Unit; u != nil && !u.Outside {
			kept.culprit = c.fileOf(u).SymbolID(u.Symbol(p.Culprit.ID))
		}
		kept.Target, kept.Culprit = resolve.Ref{}, resolve.Ref{}
		problems = append(problems, kept)
	}
	return problems
}

// underOldName reports whether the same code had the same kind of problem with something that has only been renamed.
func (c *comparison) underOldName(p check.Problem, had map[check.ProblemKey][]check.Problem) bool {
	for key, olds := range had {
		for _, q := range olds {
			if key.Check == p.Check && q.Code == p.Code && q.Target.Unit != nil && p.Target.Unit != nil &&
				c.gone[c.fileOf(q.Target.Unit).SymbolID(q.Target.ID)].ref == p.Target {
				return true
			}
		}
	}
	return false
}

// origins returns the base's files that hold the code which a file has now.
func (c *comparison) origins(file, old *index.File) []*index.File {
	var origins []*index.File
	if old != nil {
		origins = append(origins, old)
	}
	for _, path := range c.movedFrom[file.Path()] {
		if from := c.before[path]; !slices.Contains(origins, from) {
			origins = append(origins, from)
		}
	}
	return origins
}

func imports(file *index.File, name string) bool {
	return file != nil && slices.ContainsFunc(file.Outline().Imports, func(i facts.Import) bool { return i.Name == name })
}

// judgeProblem settles a problem's condition.
func (c *comparison) judgeProblem(in index.FileID, p problem) judged {
	file := c.now.At(in)
	from := index.Node{File: in, Decl: p.From}
	use := model.Broken{From: c.now.Symbol(from), Site: file.Site(p.Pos), Target: p.target, Reason: p.Reason}
	level := p.Old
	if p.isNew {
		level = p.New
	}
	switch p.Condition {
	case check.IfBare:
		level = check.Broken
	case check.IfNoOneElse:
		level = min(level, c.judgeMissingMember(p))
	case check.IfConstructed:
		level = min(level, c.judgeIncompleteClass(from))
	case check.IfNotAdapted:
		if c.edited[use.From.ID] {
			level = check.Fine
		}
	case check.IfOverloadIsGone:
		if !c.lostOverload(use.From.ID, p.Name[strings.LastIndexByte(p.Name, '.')+1:]) {
			level = check.Fine
		}
	case check.IfPackageIsRead:
		if c.tree.HasUnread(model.FileOf(p.target)) {
			level = check.Fine
		}
	}
	if p.Check == check.Undeclared && p.target == file.Path() && imports(c.before[file.Path()], p.Name) {
		use.Reason = "the import of " + p.Name + " was removed"
	}
	return judged{level, use}
}

// lostOverload reports whether the change removed or altered a function that a symbol called by a name.
func (c *comparison) lostOverload(user, name string) bool {
	return slices.ContainsFunc(c.changes, func(ch change) bool {
		if ch.how == model.Added || ch.how == model.Modified {
			return false
		}
		isNamed := ch.old.decl.Name == name || ch.old.decl.Has(facts.Constructor) && ch.old.ref.Parent().Decl().Name == name
		old, exists := c.base.Node(ch.old.File, ch.old.ID)
		return isNamed && exists && slices.ContainsFunc(c.base.Incoming(old), func(e index.InEdge) bool {
			return c.idNow(c.base.Symbol(e.From).ID) == user
		})
	})
}

// judgeMissingMember says how surely the use of a member fails that its class lacks. In a dynamic language the value
// may be of another class. For example, `order.total()` is only suspect if Order has lost total but Invoice has one.
func (c *comparison) judgeMissingMember(p problem) check.Level {
	class, ok := c.now.Node(model.FileOf(p.target), p.target)
	if !ok || c.subclassesOf(class).exist && (p.isNew || c.subclassHas(p.target, p.Name)) {
		return check.Fine
	}
	if c.familiesDeclaring(p.Name)[c.now.At(class.File).Language().Family] {
		if p.isNew {
			return check.Fine
		}
		return check.Suspect
	}
	if p.isNew && c.judgeIncompleteClass(class) != check.Broken { // It may be a mixin for classes elsewhere.
		return check.Fine
	}
	return check.Broken
}

// familiesDeclaring returns the families of languages in which some file may declare a name.
func (c *comparison) familiesDeclaring(name string) map[string]bool {
	if c.declaring[name] == nil {
		c.declaring[name] = map[string]bool{}
		for _, id := range c.now.Declaring(name) {
			c.declaring[name][c.now.At(id).Language().Family] = true
		}
	}
	return c.declaring[name]
}

// judgeIncompleteClass says how surely a class fails that lacks a member. It is Broken if code constructs the class,
// and Fine if the class only has subclasses, which may supply the member.
func (c *comparison) judgeIncompleteClass(class index.Node) check.Level {
	switch {
	case slices.ContainsFunc(c.now.Incoming(class), func(e index.InEdge) bool { return e.Kind == link.Calls && !e.Possible() }):
		return check.Broken
	case c.subclassesOf(class).exist:
		return check.Fine
	}
	return check.Suspect
}
