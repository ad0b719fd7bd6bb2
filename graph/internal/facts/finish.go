package facts

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
)

// Finish resolves local names and returns the facts. They keep no reference to the text. It must be the Builder's last use.
func (b *Builder) Finish(tokens Tokens) *File {
	defer b.release()
	b.settle()
	out, lines := &b.copier, &b.lines
	lines.read(b.text)
	for id := range b.draft.Decls {
		d, span := &b.draft.Decls[id], b.spans[id]
		if values := b.values[id]; values != nil && d.Has(Typed) {
			d.Value = b.assigned(values)
		} else if values != nil {
			d.Type = b.assigned(values)
		}
		d.Pos = lines.pos(span.name)
		d.StartLine = lines.pos(span.whole).Line
		d.EndLine = lines.pos(Span{Start: max(span.whole.Start, span.whole.End-1)}).Line
	}
	out.start(b)
	uses := b.uses[:0]
	for _, u := range b.uses {
		if out.keeps(u.Use) {
			u.Expr, u.Pos = out.copy(u.Expr), lines.pos(u.at)
			uses = append(uses, u)
		}
	}
	file := &File{Path: b.draft.Path, Settings: b.draft.Settings, Docs: b.draft.Docs, Uses: make([]Use, len(uses))}
	for i := range uses {
		file.Uses[i] = uses[i].Use
	}
	file.Texts = b.finishTexts(lines)
	file.Snippets = b.finishSnippets(lines)
	file.Words = b.finishWords()
	file.Imports = b.finishImports(lines)
	file.Handlers = b.finishHandlers(out, lines)
	file.Errors = b.finishErrors(lines)
	b.hashDecls(tokens)
	b.finishFields()
	keyDecls(b.draft.Decls, &b.namesakes)
	for id := range b.draft.Decls {
		out.rewrite(&b.draft.Decls[id])
	}
	slices.Sort(b.draft.Marks)
	file.Marks = slices.Clone(slices.Compact(b.draft.Marks))
	file.Decls = slices.Clone(b.draft.Decls)
	file.Exprs, file.Lists, file.Names = slices.Clone(out.Exprs), slices.Clone(out.Lists), slices.Clone(out.Names)
	file.detach()
	return file
}

// detach gives the file copies of the strings that are parts of its text. They share one allocation.
func (f *File) detach() {
	size := 0
	f.eachQuoted(func(s *string) { size += len(*s) })
	var all strings.Builder
	all.Grow(size)
	f.eachQuoted(func(s *string) {
		start := all.Len()
		all.WriteString(*s)
		*s = all.String()[start:]
	})
}

// eachQuoted visits the strings that may be parts of the file's text.
func (f *File) eachQuoted(visit func(*string)) {
	for id := range f.Decls {
		d := &f.Decls[id]
		visit(&d.Name)
		visit(&d.Inner)
		visit(&d.Spelled)
		for i := range d.Params {
			visit(&d.Params[i].Name)
			visit(&d.Params[i].Spelled)
		}
	}
	for i := range f.Names {
		visit(&f.Names[i])
	}
	for i := range f.Marks {
		visit(&f.Marks[i])
	}
	for i := range f.Imports {
		visit(&f.Imports[i].Name)
	}
	for i := range f.Texts {
		visit(&f.Texts[i].Value)
	}
	for i := range f.Snippets {
		visit(&f.Snippets[i].Text)
	}
}

// keyDecls derives each Key from the names down to the declaration and its place among its namesakes. It counts
// those in an empty map.
func keyDecls(decls []Decl, namesakes *hashmap.Map[uint64, uint64]) {
	namesakes.Reserve(len(decls))
	for id := 1; id < len(decls); id++ {
		first := firstKey(decls, id)
		earlier, _ := namesakes.Put(first, first)
		decls[id].Key = Mix(first, *earlier)
		*earlier++
	}
}

// firstKey returns what the keys of a declaration and its namesakes have in common.
func firstKey(decls []Decl, id int) uint64 {
	d := &decls[id]
	return Mix(Mix(decls[d.Parent].Key, uint64(d.Kind)), HashText(d.Name))
}
