package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A Tracer is the view that framework packs have of the file being linked. Like the linker, it records all that it
// reads of other files, so that an update links the file again when any of that changes.
type Tracer struct{ linker *linker }

// A Target is something of the repository's that an expression denotes.
type Target struct {
	Ref
	Instance bool // it is an instance of the class Ref, not the class
}

// Unit returns the file being linked.
func (t Tracer) Unit() *Unit { return t.linker.self }

// Project answers questions about the other files.
func (t Tracer) Project() lang.Project { return t.linker.project(t.linker.self) }

// Denoted returns the declarations and files that an expression names. A variable is left as such.
func (t Tracer) Denoted(u *Unit, id facts.ExprID) []Target { return targets(t.linker.denoted(u, id)) }

// Evaluated is Denoted with each variable replaced by what it holds.
func (t Tracer) Evaluated(u *Unit, id facts.ExprID) []Target { return targets(t.linker.eval(u, id)) }

func targets(v *value) []Target {
	var found []Target
	for _, option := range v.options() {
		refs := option.declarations()
		if option.kind == kModule || option.kind == kInstance {
			refs = []Ref{option.ref}
		}
		for _, ref := range refs {
			if !ref.Unit.Outside {
				found = append(found, Target{ref, option.kind == kInstance})
			}
		}
	}
	return found
}

// ImportOf returns the import by which an expression names something of a library, if it does.
func (t Tracer) ImportOf(u *Unit, id facts.ExprID) (Ref, bool) {
	for _, v := range t.linker.denoted(u, id).options() {
		if alias, ok := t.linker.aliases[v]; ok {
			return alias, true
		}
	}
	return Ref{}, false
}

// noteAlias returns the value of an import. Of a library's names the evaluator keeps only the last, so it notes the
// innermost import that each came by, where a pack can read the rest.
func (e *evaluator) noteAlias(alias Ref, v *value) *value {
	if e.aliases == nil || v.kind != kLibraryName && (v.ref.Unit == nil || !v.ref.Unit.Outside) || alias.Unit.Outside {
		return v
	}
	if _, noted := e.aliases[v]; noted {
		return v
	}
	copied := *v
	e.aliases[&copied] = alias
	return &copied
}

// Module returns the file that an import specifier means in the file from.
func (t Tracer) Module(from *Unit, specifier string) (Ref, bool) {
	if from.Lang.Resolve == nil {
		return Ref{}, false
	}
	v := t.linker.module(from, from.Lang.Resolve(t.linker.project(from), from.Path, specifier))
	return v.ref, v.kind == kModule
}

// File returns the file at a path.
func (t Tracer) File(path string) (Ref, bool) {
	u := t.linker.unit(path)
	return Ref{Unit: u}, u != nil
}

// FilesIn returns the files of this file's family that are directly in a folder.
func (t Tracer) FilesIn(folder string) []Ref {
	key := folderKey(t.linker.self.Lang, folder)
	t.linker.read(key)
	var files []Ref
	for _, u := range t.linker.world.Publishers(key) {
		files = append(files, Ref{Unit: u})
	}
	return files
}

// Global returns what a dotted package or namespace publishes under a name; "" is the global one.
func (t Tracer) Global(space, name string) []Target {
	in := &value{kind: kSpace, ref: Ref{Unit: t.linker.self}, name: facts.SpaceName(space)}
	return targets(t.linker.member(in, name, facts.WantAny))
}

// Member returns a member of a file, or of the instances of a class, inherited ones too.
func (t Tracer) Member(of Ref, name string) []Target {
	l := t.linker
	v := l.denote(l.dependOn(of), nil)
	if v.kind != kClass {
		return targets(l.member(l.force(v), name, facts.WantAny))
	}
	if found := targets(l.member(l.instance(v), name, facts.WantAny)); found != nil {
		return found
	}
	return targets(l.member(v, name, facts.WantAny))
}

// Methods returns the methods of a class, those that are declared apart from it too.
func (t Tracer) Methods(class Ref) []Ref {
	l := t.linker
	return l.membersOf(l.instance(l.denote(l.dependOn(class), nil)), everyMethod, facts.WantAny)
}

// Fixture returns the function that supplies the parameter of a test.
func (t Tracer) Fixture(asker Ref, name string) []Target {
	return targets(t.linker.fixture(asker, name))
}

// Decl returns a declaration. What was written as its Type or Value must be read through Body.
func (t Tracer) Decl(ref Ref) *facts.Decl { return t.linker.dependOn(ref).decl() }

// Body returns what a declaration holds: its uses, those of its function literals too, and its members.
func (t Tracer) Body(ref Ref) (uses []facts.Use, members []facts.DeclID) {
	if ref.Unit != t.linker.self {
		owner := ref
		for !owner.decl().Kind.OwnsUses() {
			owner = owner.parent()
		}
		t.linker.read(bodyKey(owner))
	}
	b := ref.Unit.bodies()
	return b.uses[ref.Decl], b.members[ref.Decl]
}

// Fingerprint returns a hash of an expression as it was written.
func (t Tracer) Fingerprint(u *Unit, id facts.ExprID) uint64 { return u.bodies().written().Of(id) }

// Add adds an edge that starts in the file being linked.
func (t Tracer) Add(edge Edge) { t.linker.emit(edge) }

// Guess adds an edge to whatever methods and properties of a name a language family has.
func (t Tracer) Guess(edge Edge, family, name string) {
	l := &lang.Language{Family: family}
	edge.Flags |= Possible
	edge.Key = callKey(l, name) // A property has this key too.
	t.linker.emit(edge)
}

// Register says that a declaration of this file hands a function or class to a framework, which will call it later.
// Naming it there then no longer counts as running it. A function literal becomes a place of its own in the graph.
func (t Tracer) Register(by facts.DeclID, handed Ref) {
	c := &t.linker.claims
	if c.registered == nil {
		c.registered, c.claimed = map[registration]bool{}, map[Ref]bool{}
	}
	c.registered[registration{by, handed}] = true
	c.claimed[handed] = true
}

// Registered reports whether a pack has claimed a declaration.
func (t Tracer) Registered(ref Ref) bool { return t.linker.claims.claimed[ref] }

// claims are the declarations whose callers a pack knows, so that the linker need not guess at them.
type claims struct {
	registered map[registration]bool
	claimed    map[Ref]bool
}

type registration struct {
	by     facts.DeclID
	handed Ref
}

// drops reports whether an edge only guesses that a library may call something which a pack has claimed.
func (c *claims) drops(e Edge) bool {
	return e.Kind == Runs && e.Flags&Possible != 0 && e.Origin == Written && c.claimed[e.To]
}

func (c *claims) kindOf(e Edge) Kind {
	if (e.Kind == References || e.Kind == Mentions) && c.registered[registration{e.From, e.To}] {
		return Registers
	}
	return e.Kind
}

// reown gives a use to the claimed function literal that it stands in, if any.
func (c *claims) reown(u *Unit, use facts.Use) facts.Use {
	if c.claimed == nil {
		return use
	}
	for in := use.Closure; in != 0 && in != use.Owner; in = u.Decls[in].Parent {
		if c.claimed[Ref{u, in}] {
			use.Owner = in
			break
		}
	}
	return use
}
