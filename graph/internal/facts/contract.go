package facts

import (
	"bytes"
	"slices"
	"strings"
)

// This file records what declarations promise and what uses expect, beyond what the linker needs for its edges.
// Those facts tell whether a change has broken a use.

// UseTraits say what code does with a use.
type UseTraits uint8

// The traits of uses.
const (
	Assigned  UseTraits = 1 << iota // it is given a value, as `total` is in `cart.total = 0`
	Awaited                         // its result is awaited
	Discarded                       // it is a call that stands as a statement
	Forced                          // it gets past the rules of access, as `user.send(:secret)` does
	Quoted                          // it is a string or symbol that need not be meant as a name, as `:save` in `before_action :save`
	Erased                          // it is an import that the compiler removes, as `import type` is
)

// A Handler is a stretch of code in which a failure is expected, such as the body of a `try`.
type Handler struct {
	// Type is an instance of the exception that it handles. With Unknown, the code expects a name to be missing or a call
	// to be wrong, as it does under `except ImportError` or `@ts-expect-error`.
	Type       ExprID
	Start, End Pos
}

// Covers reports whether a position is in the handler's code.
func (h Handler) Covers(p Pos) bool { return !p.before(h.Start) && p.before(h.End) }

func (p Pos) before(q Pos) bool { return p.Line < q.Line || p.Line == q.Line && p.Column < q.Column }

type draftHandler struct {
	exception ExprID
	within    Span
}

// Handle says that the code within the span expects an exception.
func (b *Builder) Handle(exception ExprID, within Span) {
	b.handlers = append(b.handlers, draftHandler{exception, within})
}

// Note adds traits to the use that has just been recorded for an expression, if there is one. It returns e.
func (b *Builder) Note(e ExprID, traits UseTraits) ExprID {
	if use := b.lastUse(e); use != nil {
		use.Traits |= traits
	}
	return e
}

// Takes says how many results the code around a call takes of it. `a, b := f()` takes two.
func (b *Builder) Takes(call ExprID, results int) {
	if use := b.lastUse(call); use != nil && use.Kind == UseCall {
		use.Results = uint8(min(results, maxArguments))
	}
}

func (b *Builder) lastUse(e ExprID) *Use {
	const recent = 3 // A call may be followed by those that it implies.
	for i := len(b.uses) - 1; i >= max(0, len(b.uses)-recent); i-- {
		if b.uses[i].Expr == e {
			return &b.uses[i].Use
		}
	}
	return nil
}

// Supplies says that the file may give a name to objects that it does not declare, or asks whether they have it, as
// `request.user = x` and `hasattr(request, "user")` do. A member of that name is then never certainly missing.
func (b *Builder) Supplies(name string) { b.Mark(SuppliedMark(name)) }

// SuppliedMark is the mark that Supplies leaves.
func SuppliedMark(name string) string { return "+" + name }

// ImportableMark is the mark of a name that any import may mean, though no lookup finds it. For example, `use crate::twice`
// may mean the macro twice! of any module.
func ImportableMark(name string) string { return "+import " + name }

// ValueMark stands in a constant's Spelled between its type and its value, where the value is a part of the public API.
const ValueMark = " := "

// Spell keeps how the type of a function's result, a field or a variable is written.
func (b *Builder) Spell(id DeclID, text string) {
	if d := b.Decl(id); d.Spelled == "" && !d.Has(InTest) && d.Kind != Closure {
		d.Spelled = text
	}
}

// memberFlags says whether a new field is a symbol, and whether its tokens are its own.
func (b *Builder) memberFlags(parent DeclID, name string, at, whole Span) Flags {
	owner := b.Decl(parent)
	isSetting := b.holdsSettings(parent)
	isNamed := name != "" && name != IndexName && at.End > at.Start && (name[0] < '0' || name[0] > '9')
	switch {
	case !isNamed, !isSetting && owner.Kind != Extension && (owner.Kind != Class || !owner.Visible()):
		return Hidden
	case isSetting, parent != b.Current(), whole.End < at.End:
		return Inline
	}
	return 0
}

// holdsSettings reports whether a declaration is the object in a named variable, or a named part of that object.
// In `const config = {db: {port: 1}}` both objects are.
func (b *Builder) holdsSettings(id DeclID) bool {
	d := b.Decl(id)
	if d.Kind != Object || d.Has(Interface) {
		return false
	}
	holder := b.Decl(d.Parent)
	return holder.Kind == Variable && holder.Visible() && !d.Has(Hidden) || d.Name != "" && b.holdsSettings(d.Parent)
}

// finishFields hides the fields that only repeat another member, as `self.size = 1` does beside a property size, and
// marks those that are Reflected.
func (b *Builder) finishFields() {
	for id := range b.draft.Decls {
		d := &b.draft.Decls[id]
		if d.Kind == Method {
			if field, ok := b.mergedIn(d.Parent, d.Name); ok && b.Decl(field).Has(Inferred) {
				b.Decl(field).Flags |= Hidden
			}
		}
		owner := b.Decl(d.Parent)
		if d.Kind == Field && d.Visible() && (!d.Has(Static) || owner.Supers != nil || owner.Has(Open|Record)) {
			d.Flags |= Reflected
		}
	}
}

// A heading gathers what stands before a symbol's body.
type heading struct {
	text     []byte
	end      int32  // of the last token in text
	previous string // the last token
	brackets int
}

// read takes one of the tokens before a symbol's body. Those before its name may be modifiers.
func (h *heading) read(b *Builder, id DeclID, t Token) {
	d, name := b.Decl(id), b.spans[id].name
	if t.End <= name.Start {
		h.modify(d, b.Modifiers, t.Text)
	}
	// Annotations on the lines above are left out.
	if !d.Callable() || d.Kind == Test || t.End <= name.Start && strings.Contains(b.text[t.End:name.Start], "\n") {
		return
	}
	// Go's tokens end every list with a semicolon, so `f(a int)` comes as `f(a int;)`.
	if t.Text == ")" || t.Text == "]" || t.Text == "}" {
		h.text = bytes.TrimSuffix(h.text, []byte(";"))
	}
	if len(h.text) > 0 && t.Start > h.end && h.text[len(h.text)-1] != '(' && t.Text != ")" && t.Text != "," {
		h.text = append(h.text, ' ')
	}
	h.text, h.end = append(h.text, t.Text...), t.End
}

func (h *heading) modify(d *Decl, modifiers map[string]Flags, token string) {
	switch {
	case token == "(" && h.brackets == 0 && modifiers[h.previous+token] != 0: // Rust's pub(crate)
		d.Flags = d.Flags&^modifiers[h.previous] | modifiers[h.previous+token]
		h.brackets++
	case token == "(" || token == "[":
		h.brackets++
	case token == ")" || token == "]":
		h.brackets--
	case h.brackets == 0 && d.Kind == Field:
		d.Flags |= modifiers[token]
	case h.brackets == 0:
		d.Flags |= modifiers[token] &^ Static // To the linker, a Static class is a singleton.
	}
	h.previous = token
}

// maxHeader is the length of the longest Header that is kept whole.
const maxHeader = 600

func (h *heading) header() string {
	text := string(h.text)
	if !hasSingleSpaces(text) {
		text = strings.Join(strings.Fields(text), " ")
	}
	text = strings.TrimRight(strings.TrimSuffix(text, "=>"), " :;,={")
	if len(text) > maxHeader {
		return strings.ToValidUTF8(text[:maxHeader], "") + "…"
	}
	return text
}

// hasSingleSpaces reports whether a text is printable ASCII, with no space at its ends and no two in a row.
func hasSingleSpaces(text string) bool {
	last := byte(' ')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == ' ' && last == ' ' {
			return false
		}
		last = c
	}
	return last != ' '
}

// SyntaxError says that a stretch of the text could not be parsed.
func (b *Builder) SyntaxError(at Span) {
	b.Decl(0).Flags |= SyntaxErrors
	b.errors = append(b.errors, at)
}

func (b *Builder) finishErrors(lines *lineTable) []Lines {
	var errors []Lines
	for _, at := range b.errors {
		errors = append(errors, Lines{lines.pos(at).Line, lines.pos(Span{max(at.Start, at.End-1), at.End}).Line})
	}
	return errors
}

func (b *Builder) finishHandlers(out *copier, lines *lineTable) []Handler {
	var handlers []Handler
	for _, h := range b.handlers {
		start, end := Span{h.within.Start, h.within.Start}, Span{h.within.End, h.within.End}
		handlers = append(handlers, Handler{out.copy(h.exception), lines.pos(start), lines.pos(end)})
	}
	return slices.Clip(handlers)
}

// NoteAll gives traits to all the uses that a function records.
func (b *Builder) NoteAll(traits UseTraits, record func()) {
	before := len(b.uses)
	record()
	for i := before; i < len(b.uses); i++ {
		b.uses[i].Traits |= traits
	}
}
