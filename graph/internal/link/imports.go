package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// linkImport links an import of a module, or of a name from one.
func (l *linker) linkImport(x facts.Expr) {
	l.use.Owner = 0
	var source resolve.Ref
	if x.Op == facts.OpName { // an export of the file's own name, which only has to exist
		for _, ref := range l.Denote(l.self, l.use.Expr).Declarations() {
			if ref.Unit.Path == l.self.Path {
				l.emit(Edge{Kind: ImportsName, To: ref, Other: resolve.Ref{Unit: l.self}, Pos: l.use.Pos})
			}
		}
		return
	}
	l.noteUnresolved(x)
	if x.Op == facts.OpMember {
		if from := l.Eval(l.self, facts.ExprID(x.A)); from.Kind == resolve.KindModule || from.Kind == resolve.KindClass {
			source = resolve.Ref{Unit: from.Ref.Unit}
			l.add(Imports, 0, source)
		}
	}
	for _, v := range l.Denote(l.self, l.use.Expr).Options() {
		switch v.Kind {
		case resolve.KindModule:
			l.add(Imports, Whole, resolve.Ref{Unit: v.Ref.Unit})
		case resolve.KindSpace:
			if l.resolverRules.PackageImports {
				l.emit(Edge{Kind: Imports, Flags: Whole, Key: resolve.PackageKey(l.self.Lang, v.Name), Pos: l.use.Pos})
			}
		default:
			for _, ref := range v.Declarations() {
				l.importName(ref, source)
			}
		}
	}
}

// noteUnresolved marks an import of a module, or of a package's member, that should be the project's and is not there.
func (l *linker) noteUnresolved(x facts.Expr) {
	v := l.Denote(l.self, l.use.Expr)
	switch {
	case x.Op == facts.OpModule:
	case x.Op != facts.OpMember:
		return
	case l.self.Exprs[x.A].Op == facts.OpModule:
		v = l.Eval(l.self, facts.ExprID(x.A))
	case l.Eval(l.self, facts.ExprID(x.A)).Kind != resolve.KindSpace || !lang.Capitalised(l.self.Name(x)): // com.acme.json may be a library's.
		return
	}
	if v.Kind == resolve.KindLibraryName && (v.Missing || v.Unresolved) {
		l.emit(Edge{Kind: Registers, Flags: Possible, Key: UnresolvedKey, Pos: l.use.Pos})
	}
}

func (l *linker) importName(ref, source resolve.Ref) {
	if source.Unit == nil {
		source = resolve.Ref{Unit: ref.Unit}
		l.add(Imports, 0, source)
	}
	if ref.Unit != l.self && !source.Unit.Outside {
		l.emit(Edge{Kind: ImportsName, To: ref, Other: source, Pos: l.use.Pos})
	}
}

// noteImport makes a use of another file's declaration an import, where import lines do not name files.
func (l *linker) noteImport(x facts.Expr, v *resolve.Value) {
	if !l.rules.ImportsByUse || x.Op != facts.OpName && x.Op != facts.OpMember {
		return
	}
	for _, ref := range v.Declarations() {
		if d := ref.Decl(); ref.Unit == l.self || ref.Unit.Outside || d.Has(facts.Reopens) || ref.Unit.Decls[d.Parent].HoldsMethods() && !d.Has(facts.Receives) {
			continue
		}
		if l.isFirst(Edge{Kind: ImportsName, To: ref}) {
			file := resolve.Ref{Unit: ref.Unit}
			l.emit(Edge{Kind: Imports, To: file, Pos: l.use.Pos})
			l.emit(Edge{Kind: ImportsName, To: ref, Other: file, Pos: l.use.Pos})
		}
	}
}
