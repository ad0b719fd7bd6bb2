package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// linkImport links an import of a module, or of a name from one.
func (l *linker) linkImport(x facts.Expr) {
	l.use.Owner = 0
	var source Ref
	if x.Op == facts.OpName { // an export of the file's own name, which only has to exist
		for _, ref := range l.denoted(l.self, l.use.Expr).declarations() {
			if ref.Unit.Path == l.self.Path {
				l.emit(Edge{Kind: ImportsName, To: ref, Other: Ref{Unit: l.self}, Pos: l.use.Pos})
			}
		}
		return
	}
	l.noteUnresolved(x)
	if x.Op == facts.OpMember {
		if from := l.eval(l.self, facts.ExprID(x.A)); from.kind == kModule || from.kind == kClass {
			source = Ref{Unit: from.ref.Unit}
			l.add(Imports, 0, source)
		}
	}
	for _, v := range l.denoted(l.self, l.use.Expr).options() {
		switch v.kind {
		case kModule:
			l.add(Imports, Whole, Ref{Unit: v.ref.Unit})
		case kSpace:
			if l.rules.PackageImports {
				l.emit(Edge{Kind: Imports, Flags: Whole, Key: packageKey(l.self.Lang, v.name), Pos: l.use.Pos})
			}
		default:
			for _, ref := range v.declarations() {
				l.importName(ref, source)
			}
		}
	}
}

// noteUnresolved marks an import of a module, or of a package's member, that should be the project's and is not there.
func (l *linker) noteUnresolved(x facts.Expr) {
	v := l.denoted(l.self, l.use.Expr)
	switch {
	case x.Op == facts.OpModule:
	case x.Op != facts.OpMember:
		return
	case l.self.Exprs[x.A].Op == facts.OpModule:
		v = l.eval(l.self, facts.ExprID(x.A))
	case l.eval(l.self, facts.ExprID(x.A)).kind != kSpace || !lang.Capitalised(l.self.Name(x)): // com.acme.json may be a library's.
		return
	}
	if v.kind == kLibraryName && (v.missing || v.unresolved) {
		l.emit(Edge{Kind: Registers, Flags: Possible, Key: UnresolvedKey, Pos: l.use.Pos})
	}
}

func (l *linker) importName(ref, source Ref) {
	if source.Unit == nil {
		source = Ref{Unit: ref.Unit}
		l.add(Imports, 0, source)
	}
	if ref.Unit != l.self && !source.Unit.Outside {
		l.emit(Edge{Kind: ImportsName, To: ref, Other: source, Pos: l.use.Pos})
	}
}

// noteImport makes a use of another file's declaration an import, where import lines do not name files.
func (l *linker) noteImport(x facts.Expr, v *value) {
	if !l.rules.ImportsByUse || x.Op != facts.OpName && x.Op != facts.OpMember {
		return
	}
	for _, ref := range v.declarations() {
		if d := ref.decl(); ref.Unit == l.self || ref.Unit.Outside || d.Has(facts.Reopens) || ref.Unit.Decls[d.Parent].HoldsMethods() && !d.Has(facts.Receives) {
			continue
		}
		if noted := (Edge{Kind: ImportsName, To: ref}); !l.seen[noted] {
			l.seen[noted] = true
			file := Ref{Unit: ref.Unit}
			l.emit(Edge{Kind: Imports, To: file, Pos: l.use.Pos})
			l.emit(Edge{Kind: ImportsName, To: ref, Other: file, Pos: l.use.Pos})
		}
	}
}

// declarations returns the named declarations that v denotes.
func (v *value) declarations() []Ref {
	switch v.kind {
	case kClass, kVariable, kFunction:
		return []Ref{v.ref}
	case kOverloads:
		var refs []Ref
		for _, f := range v.args {
			refs = append(refs, f.ref)
		}
		return refs
	}
	return nil
}
