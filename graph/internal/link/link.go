package link

import (
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// File links one file. It returns the edges, and the sorted keys on which they depend.
// First it lets trace look at the file, which may add edges of its own and claim functions for a framework.
func File(w World, u *Unit, trace func(Tracer)) (edges []Edge, reads []uint64) {
	l := newLinker(w, u)
	l.aliases = map[*value]Ref{}
	l.findLineages()
	if u.Lang.Includes {
		l.ownIncludes() // Those who include the file rely on its being linked again if these change.
	}
	trace(Tracer{l})
	for _, use := range u.Uses {
		l.link(l.claims.reown(u, use))
	}
	for id := range u.Decls {
		l.structure(Ref{u, facts.DeclID(id)})
	}
	l.readTables()
	reads = slices.AppendSeq(make([]uint64, 0, len(l.reads)), maps.Keys(l.reads))
	slices.Sort(reads)
	return l.edges, reads
}

// Lost returns the edges of those uses in a file that a later version of it no longer has. The two may differ only in bodies.
func Lost(w World, u, later *Unit) []Edge {
	type identity struct {
		kind        facts.UseKind
		owner, expr uint64
	}
	kept, exprs := make(map[identity]bool, len(later.Uses)), facts.NewHasher(later.File)
	for _, use := range later.Uses {
		kept[identity{use.Kind, later.Decls[use.Owner].Key, exprs.Of(use.Expr)}] = true
	}
	exprs = facts.NewHasher(u.File)
	lost := keep(u.Uses, func(use facts.Use) bool { return !kept[identity{use.Kind, u.Decls[use.Owner].Key, exprs.Of(use.Expr)}] })
	if len(lost) == 0 {
		return nil
	}
	l := newLinker(w, u)
	l.findLineages()
	for _, use := range lost {
		l.link(use)
	}
	return l.edges
}

// findLineages comes first, so that no expression is met halfway through finding the lineage of one of the file's classes.
func (l *linker) findLineages() {
	for id := range l.self.Decls {
		if l.self.Decls[id].Kind == facts.Class {
			l.lineage(Ref{l.self, facts.DeclID(id)})
		}
	}
}

// A linker turns what the evaluator finds into edges.
type linker struct {
	*evaluator
	edges    []Edge
	seen     map[Edge]bool
	use      facts.Use
	claims   claims
	inferrer *evaluator // see linkInferred
}

func newLinker(w World, u *Unit) *linker {
	return &linker{evaluator: newEvaluator(w, u), edges: make([]Edge, 0, len(u.Uses)*3/4), seen: make(map[Edge]bool, len(u.Uses)/6)}
}

// add records an edge for the current use.
func (l *linker) add(kind Kind, flags Flags, to Ref) {
	l.emit(Edge{Kind: kind, Flags: flags, From: l.use.Owner, To: to, Pos: l.use.Pos})
}

func (l *linker) guess(kind Kind, key uint64) {
	l.emit(Edge{Kind: kind, Flags: Possible, From: l.use.Owner, Key: key, Pos: l.use.Pos})
}

// emit drops edges that lead out of the repository or say nothing new.
func (l *linker) emit(edge Edge) {
	if edge.To.Unit != nil && (edge.To.Unit.Outside || edge.To.decl().Kind == facts.Closure) || l.claims.drops(edge) {
		return
	}
	edge.Kind = l.claims.kindOf(edge)
	if Running.Has(edge.Kind) {
		edge.Pos = facts.Pos{}
	}
	if edge.To == (Ref{l.self, edge.From}) && edge.Kind != Calls {
		return
	}
	key := edge
	if edge.Key != 0 && edge.Kind != Calls && edge.Key != UnresolvedKey || edge.Kind == Imports { // one site is enough
		key.Pos = facts.Pos{}
	}
	if key.Pos == (facts.Pos{}) || edge.Kind == ImportsName {
		if l.seen[key] {
			return
		}
		l.seen[key] = true
	}
	for i := len(l.edges) - 1; i >= 0 && l.edges[i].Pos == edge.Pos && edge.Pos != (facts.Pos{}); i-- {
		if l.edges[i] == edge {
			return
		}
	}
	l.edges = append(l.edges, edge)
}

func (l *linker) link(use facts.Use) {
	l.use = use
	u, x := l.self, l.self.Exprs[use.Expr]
	switch use.Kind {
	case facts.UseCall, facts.UseImplicit, facts.UseDecorate:
		if x.Op == facts.OpCall {
			l.linkCall(x)
		}
	case facts.UseAnnotate, facts.UseLiteral, facts.UseMatch, facts.UseConvert:
	case facts.UseImport:
		l.linkImport(x)
	case facts.UseInherit:
		l.linkSuper(use.Expr)
	case facts.UseByName:
		l.guess(Implies, prefixKey(u.Lang, u.Name(x)))
	case facts.UseAsText:
		l.guess(Runs, readKey(u.Lang, u.Name(x)))
		if x.Want == facts.WantAny {
			l.guess(Runs, callKey(u.Lang, u.Name(x)))
		}
	case facts.UseRuns:
		for _, v := range l.denoted(u, use.Expr).options() {
			for _, f := range v.functions() {
				l.add(Runs, Possible, f.ref)
			}
			if v.ref.Unit != nil && (v.kind == kInstance || v.kind == kModule || v.kind == kClass || v.kind == kVariable) {
				l.add(Runs, 0, v.ref)
			}
		}
	default:
		l.linkName(use.Expr)
	}
}

// linkName links a name or member that is not called.
func (l *linker) linkName(id facts.ExprID) {
	x := l.self.Exprs[id]
	if x.Op == facts.OpFixture {
		if f := l.fixture(Ref{l.self, facts.DeclID(x.A)}, l.self.Name(x)); f.kind == kFunction {
			l.add(Implies, 0, f.ref)
		}
		return
	}
	for _, v := range l.denoted(l.self, id).options() {
		l.noteImport(x, v)
		switch v.kind {
		case kUnknown:
			if x.Op == facts.OpMember && v.name != "" && l.use.Kind != facts.UseType {
				l.guessMember(x.Want, v.name)
			}
		case kVariable:
			l.linkVariable(v, References)
			if l.use.Kind == facts.UseValue && v.ref.decl().Kind == facts.Variable && l.rules.VariablesEscape {
				l.escape(l.force(v))
			}
		case kFunction, kOverloads:
			if l.use.Kind == facts.UseType || l.use.Kind == facts.UseReceiver && l.use.Owner == 0 { // only its attributes are set up
				l.linkFunctions(Mentions, v.functions())
			} else {
				l.linkFunctions(References, v.functions())
			}
		case kClass:
			l.linkClass(v)
		case kModule, kInstance:
			if l.use.Kind == facts.UseValue {
				l.escape(v)
			}
		}
	}
}

// guessMember notes that a member of something unknown is read, or that a method of it is named.
func (l *linker) guessMember(want facts.Want, name string) {
	if want == facts.WantMethod || want == facts.WantAny && l.use.Kind == facts.UseValue {
		l.guess(References, callKey(l.self.Lang, name))
	}
	if want != facts.WantMethod {
		l.guess(Implies, readKey(l.self.Lang, name))
	}
}

func (l *linker) linkClass(class *value) {
	var flags Flags
	if l.use.Kind == facts.UseReceiver {
		flags = Qualifier
	}
	if l.use.Kind == facts.UseType || l.use.Kind == facts.UseReceiver && !l.rules.ClassesAreValues {
		l.add(Mentions, flags, class.ref)
		return
	}
	l.add(References, flags, class.ref)
	if instance := l.instance(class); l.use.Kind == facts.UseValue && instance.kind == kInstance {
		for _, constructor := range l.constructors(instance) { // whoever is given a class may call it
			l.add(Runs, Possible, constructor.ref)
		}
	}
}

// linkVariable links a variable, a property, or a field that is a symbol or has code of its own.
func (l *linker) linkVariable(v *value, kind Kind) {
	switch d := v.ref.decl(); {
	case d.Has(facts.Property) && v.ref.Unit.Lang.BareMethods:
		l.add(Calls, 0, v.ref)
	case d.Has(facts.Property):
		l.add(Implies, 0, v.ref)
	case l.use.Kind == facts.UseType && (d.Kind == facts.Variable || d.Has(facts.HasBody) || d.Visible()):
		l.add(Mentions, 0, v.ref)
	case d.Kind == facts.Variable:
		l.add(kind, 0, v.ref)
	case d.Has(facts.HasBody), d.Visible():
		l.add(References, 0, v.ref)
	}
}

// escape notes that a module or an object literal is handed to code that may call any of its methods.
func (l *linker) escape(v *value) { l.escapeWithin(v, maxBarrels) }

// maxBarrels bounds the modules within modules that escape together, as `export * as users from "./users"` nests them.
const maxBarrels = 3

func (l *linker) escapeWithin(v *value, depth int) {
	escapeInner := func(inner *value) {
		if inner.kind == kModule && depth > 0 {
			l.escapeWithin(inner, depth-1)
		}
	}
	for _, v := range v.options() {
		if v.kind == kModule {
			if whole := l.whole(v); whole != nil {
				l.linkFunctions(References, whole.functions())
				v = l.force(whole)
				escapeInner(v)
			} else if v.ref.Unit.exports != 0 {
				for _, export := range l.declared(l.exported(v.ref), everyMethod) {
					exported := l.denote(export, nil)
					for _, ref := range exported.declarations() {
						l.add(Runs, Possible, ref)
					}
					escapeInner(exported)
				}
			}
		}
		if v.kind == kInstance && v.ref.decl().Kind == facts.Object {
			for _, method := range l.declared(v.ref, everyMethod) {
				l.add(Runs, Possible, method)
			}
		}
	}
}

func (l *linker) linkSuper(id facts.ExprID) {
	for x := l.self.Exprs[id]; x.Op == facts.OpInstance || x.Op == facts.OpGeneric; x = l.self.Exprs[x.A] {
		l.noteImport(l.self.Exprs[x.A], l.denoted(l.self, facts.ExprID(x.A)))
	}
	for _, v := range l.eval(l.self, id).options() {
		if v.kind == kInstance {
			l.add(Inherits, 0, v.ref)
		}
	}
}
