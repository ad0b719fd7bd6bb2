package facts

import (
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// The stored form has two parts. The outline is all that queries need: the declarations without their types, and the imports.
// The detail is what only the linker reads. Each has its own string table.

type encoder struct {
	wire.Writer
	strings []string // The first is "", which is the most frequent by far.
	ids     hashmap.Map[string, int32]
}

var spareEncoders = sync.Pool{New: func() any { return &encoder{strings: []string{""}} }}

// newEncoder makes room for about so many strings.
func newEncoder(strings int) *encoder {
	w := spareEncoders.Get().(*encoder)
	w.ids.Reserve(strings)
	return w
}

func (w *encoder) name(s string) {
	if s == "" {
		w.Int(0)
		return
	}
	id, isNew := w.ids.Put(HashText(s), s)
	if isNew {
		*id = int32(len(w.strings))
		w.strings = append(w.strings, s)
	}
	w.Int(int(*id))
}

func (w *encoder) names(list []string) {
	w.Int(len(list))
	for _, s := range list {
		w.name(s)
	}
}

func (w *encoder) exprs(list []ExprID) {
	w.Int(len(list))
	for _, id := range list {
		w.Int(int(id))
	}
}

func (w *encoder) pos(p Pos, line *int32) {
	w.Delta(p.Line - *line)
	w.Int(int(p.Column))
	w.Int(int(p.Width))
	*line = p.Line
}

// finish returns the string table and all that was written. The encoder has no further use.
func (w *encoder) finish() []byte {
	size := 0
	for _, s := range w.strings {
		size += len(s)
	}
	out := make(wire.Writer, 0, size+2*len(w.strings)+len(w.Writer)+16)
	out.Int(size)
	for _, s := range w.strings {
		out = append(out, s...)
	}
	out.Int(len(w.strings))
	for _, s := range w.strings {
		out.Int(len(s))
	}
	out = append(out, w.Writer...)
	w.Writer, w.strings = w.Writer[:0], append(emptied(w.strings), "")
	w.ids.Reset()
	spareEncoders.Put(w)
	return out
}

// Encode returns the two parts of the stored form.
func (f *File) Encode() (outline, detail []byte) { return f.encodeOutline(), f.encodeDetail() }

func (f *File) encodeOutline() []byte {
	w := newEncoder(len(f.Decls))
	w.Int(len(f.Decls))
	line := int32(0)
	repeats := make(map[uint64]uint64) // A key is stored as its place among its namesakes.
	for id := range f.Decls {
		d := &f.Decls[id]
		w.name(d.Name)
		w.name(d.Inner)
		w.Int(int(d.Kind))
		w.Uint64(uint64(d.Flags))
		w.Int(id - int(d.Parent))
		if first := firstKey(f.Decls, id); id > 0 && d.Key != Mix(first, 0) {
			repeats[first]++
			w.Uint64(repeats[first])
		} else {
			w.Uint64(0)
		}
		w.pos(d.Pos, &line)
		w.Delta(d.Pos.Line - d.StartLine)
		w.Delta(d.EndLine - d.Pos.Line)
		if d.Visible() {
			w.Hash(d.Hash)
			w.Hash(d.Signature)
		}
	}
	w.Int(len(f.Imports))
	for _, i := range f.Imports {
		w.name(i.Name)
		w.Hash(i.Hash)
		w.pos(i.Pos, &line)
	}
	w.Int(len(f.Errors))
	for _, lines := range f.Errors {
		w.Int(int(lines.First))
		w.Int(int(lines.Last))
	}
	return w.finish()
}

func (f *File) encodeDetail() []byte {
	w := newEncoder(len(f.Names) + len(f.Decls))
	w.names(f.Names)
	w.names(f.Marks)
	w.Int(len(f.Settings))
	for _, s := range f.Settings {
		w.name(s.Key)
		w.names(s.Values)
		w.Int(bit(s.Shared))
	}
	w.Int(len(f.Exprs))
	w.exprs(f.Lists)
	for id, e := range f.Exprs {
		w.Int(int(e.Op)*int(wantCount) + int(e.Want))
		if e.Op.HasOperand() {
			e.A = int32(id) - e.A
		}
		if e.Op.hasDecl() || e.Op.HasOperand() {
			w.Int(int(e.A))
		}
		if e.Op.hasB() {
			w.Int(int(e.B))
		}
		if e.Op.hasName() {
			w.Int(int(e.Name))
		}
	}
	for id := range f.Decls {
		d := &f.Decls[id]
		rare := d.Supers != nil || d.TypeParams != nil || d.Value != Unknown || d.Throws != nil
		w.Int(int(d.Type)<<1 | bit(rare))
		w.Int(int(d.Context))
		if rare {
			w.exprs(d.Supers)
			w.exprs(d.TypeParams)
			w.Int(int(d.Value))
			w.exprs(d.Throws)
		}
		w.name(d.Header)
		w.name(d.Spelled)
		w.Int(len(d.Params))
		for _, p := range d.Params {
			w.name(p.Name)
			w.Int(int(p.Type))
			w.Int(int(p.Flags))
			w.name(p.Spelled)
		}
	}
	w.Int(len(f.Uses))
	var last Use
	for _, u := range f.Uses {
		expects := int(u.Traits) | int(u.Results)<<8
		w.Int(int(u.Kind)<<3 | bit(expects != 0)<<2 | bit(u.Owner != last.Owner)<<1 | bit(u.Closure != last.Closure))
		if expects != 0 {
			w.Int(expects)
		}
		if u.Owner != last.Owner {
			w.Delta(int32(u.Owner - last.Owner))
		}
		if u.Closure != last.Closure {
			w.Int(int(u.Closure))
		}
		w.Delta(int32(u.Expr - last.Expr))
		w.pos(u.Pos, &last.Pos.Line)
		last = u
	}
	w.Int(len(f.Texts))
	for _, text := range f.Texts {
		w.name(text.Value)
		w.pos(text.Pos, &last.Pos.Line)
	}
	w.Int(len(f.Snippets))
	for _, snippet := range f.Snippets {
		w.name(snippet.Text)
		w.pos(snippet.Pos, &last.Pos.Line)
	}
	w.Int(len(f.Words))
	for _, word := range f.Words {
		w.Hash(word.Key)
		w.Int(int(word.In))
	}
	w.Int(len(f.Docs))
	for _, doc := range f.Docs {
		w.Int(int(doc.Of))
		w.Uint64(uint64(doc.Hash))
		w.Int(bit(doc.IsRead))
	}
	w.Int(len(f.Handlers))
	for _, h := range f.Handlers {
		w.Int(int(h.Type))
		w.pos(h.Start, &last.Pos.Line)
		w.pos(h.End, &last.Pos.Line)
	}
	return w.finish()
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

type decoder struct {
	wire.Reader
	strings []string
}

func newDecoder(data []byte) *decoder {
	r := &decoder{Reader: wire.Reader{Data: data}}
	text := string(r.Bytes())
	r.strings = make([]string, r.Count()+1) // a spare one, for reads after an error
	for i := range len(r.strings) - 1 {
		n := r.Below(len(text) + 1)
		r.strings[i], text = text[:n], text[n:]
	}
	return r
}

func (r *decoder) name() string { return r.strings[r.Below(len(r.strings))] }

func (r *decoder) names() []string { return list(r, r.name) }

func (r *decoder) pos(line *int32) Pos {
	*line += r.Delta()
	return Pos{*line, int32(r.Int()), int32(r.Int())}
}

func list[T any](r *decoder, item func() T) []T {
	n := r.Count()
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = item()
	}
	return items
}

// DecodeOutline returns the facts of a file without expressions, uses and the declarations' types.
// The declarations take the memory of spare if that is enough. It may be nil.
func DecodeOutline(path string, outline []byte, spare []Decl) (*File, error) {
	r := newDecoder(outline)
	count := r.Count()
	f := &File{Path: path, Decls: append(spare[:0], make([]Decl, count)...)}
	line := int32(0)
	for id := range f.Decls {
		d := &f.Decls[id]
		d.Name, d.Inner = r.name(), r.name()
		d.Kind, d.Flags = Kind(r.Below(int(kindCount))), Flags(r.Uint64())
		d.Parent = DeclID(id - r.Below(id+1))
		if repeat := r.Uint64(); id > 0 {
			d.Key = Mix(firstKey(f.Decls, id), repeat)
		}
		d.Pos = r.pos(&line)
		d.StartLine, d.EndLine = line-r.Delta(), line+r.Delta()
		if d.Visible() {
			d.Hash, d.Signature = r.Hash(), r.Hash()
		}
		if id > 0 && int(d.Parent) == id {
			r.Fail()
		}
	}
	f.Imports = list(r, func() Import { return Import{r.name(), r.Hash(), r.pos(&line)} })
	f.Errors = list(r, func() Lines { return Lines{int32(r.Int()), int32(r.Int())} })
	if len(f.Decls) == 0 || f.Decls[0].Kind != FileKind || !f.Decls[0].Visible() {
		r.Fail()
	}
	return f, r.Err
}

// Decode returns the whole facts of a file.
func Decode(path string, outline, detail []byte) (*File, error) {
	f, err := DecodeOutline(path, outline, nil)
	if err != nil {
		return nil, err
	}
	r := newDecoder(detail)
	f.Names, f.Marks = r.names(), r.names()
	f.Settings = list(r, func() Setting { return Setting{r.name(), r.names(), r.Int() == 1} })
	f.Exprs = make([]Expr, r.Count())
	expr := func() ExprID { return ExprID(r.Below(len(f.Exprs))) }
	f.Lists = list(r, func() ExprID { return ExprID(r.Below(1 << 31)) })
	for id := range f.Exprs {
		head := r.Below(int(opCount) * int(wantCount))
		e := Expr{Op: Op(head / int(wantCount)), Want: Want(head % int(wantCount))}
		if e.Op.hasDecl() || e.Op.HasOperand() {
			e.A = int32(r.Below(1 << 31))
		}
		if e.Op.hasB() {
			e.B = int32(r.Below(1 << 31))
		}
		if e.Op.hasName() {
			e.Name = int32(r.Below(len(f.Names)))
		}
		if e.Op.HasOperand() {
			e.A = int32(id) - e.A
		}
		f.Exprs[id] = e
		if !f.valid(e, ExprID(id)) {
			return nil, wire.ErrDamaged
		}
	}
	for id := range f.Decls {
		d := &f.Decls[id]
		head := r.Below(2 * len(f.Exprs))
		d.Type, d.Context = ExprID(head>>1), expr()
		if head&1 == 1 {
			d.Supers, d.TypeParams = list(r, expr), list(r, expr)
			d.Value, d.Throws = expr(), list(r, expr)
		}
		d.Header, d.Spelled = r.name(), r.name()
		d.Params = list(r, func() Param { return Param{r.name(), expr(), ParamFlags(r.Int()), r.name()} })
	}
	var last Use
	f.Uses = list(r, func() Use {
		head, expects := r.Below(int(useKindCount)<<3), 0
		if head&4 != 0 {
			expects = r.Below(1 << 16)
		}
		if head&2 != 0 {
			last.Owner += DeclID(r.Delta())
		}
		if head&1 != 0 {
			last.Closure = DeclID(r.Below(len(f.Decls)))
		}
		last.Kind, last.Traits, last.Results = UseKind(head>>3), UseTraits(expects), uint8(expects>>8)
		last.Expr += ExprID(r.Delta())
		last.Pos = r.pos(&last.Pos.Line)
		if uint(last.Owner) >= uint(len(f.Decls)) || uint(last.Expr) >= uint(len(f.Exprs)) {
			r.Fail()
		}
		return last
	})
	f.Texts = list(r, func() Text { return Text{r.name(), r.pos(&last.Pos.Line)} })
	f.Snippets = list(r, func() Snippet { return Snippet{r.name(), r.pos(&last.Pos.Line)} })
	decl := func() DeclID { return DeclID(r.Below(len(f.Decls))) }
	f.Words = list(r, func() Word { return Word{r.Hash(), decl()} })
	f.Docs = list(r, func() Doc { return Doc{decl(), uint32(r.Uint64()), r.Int() == 1} })
	f.Handlers = list(r, func() Handler { return Handler{expr(), r.pos(&last.Pos.Line), r.pos(&last.Pos.Line)} })
	if len(f.Exprs) <= int(Nothing) {
		r.Fail()
	}
	return f, r.Err
}

// valid reports whether a decoded expression refers only to what exists before it.
func (f *File) valid(e Expr, id ExprID) bool {
	switch {
	case len(f.Names) == 0,
		e.Op.hasDecl() && int(e.A) >= len(f.Decls),
		e.Op == OpMember && int(e.B) > len(f.Decls),
		e.Op.HasOperand() && (e.A < 0 || ExprID(e.A) >= id):
		return false
	case !e.Op.hasList():
		return true
	case int(e.B) >= len(f.Lists) || int(e.B)+int(f.Lists[e.B]) >= len(f.Lists):
		return false
	}
	for _, item := range f.List(e) {
		if item >= id {
			return false
		}
	}
	return true
}

// Empty returns the facts of a file that declares nothing but the given settings.
func Empty(path string, settings ...Setting) *File {
	f := NewBuilder(path, "", Role{}).Finish(func(func(Token)) {})
	f.Settings = settings
	return f
}
