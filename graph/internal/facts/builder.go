package facts

import "strings"

// A Builder collects the facts of one file while an extractor walks its syntax. Positions are byte offsets.
type Builder struct {
	*buffers
	role     Role
	text     string
	snippets []draftText
	// starred are the declarations that hold a star import.
	starred  map[DeclID]bool
	handlers []draftHandler
	errors   []Span
	// Modifiers gives the flags for the words that may stand before a declaration's name, such as "private".
	Modifiers map[string]Flags
	locals
}

// A Span is a range of bytes.
type Span struct{ Start, End int32 }

type declSpans struct {
	name, whole Span
	body        int32
}

type draftUse struct {
	Use
	at Span
}

type member struct {
	parent DeclID
	name   string
}

func (m member) hash() uint64 { return HashText(m.name) + uint64(m.parent) }

// mergedIn returns the variable or field that Merge has declared under a name.
func (b *Builder) mergedIn(parent DeclID, name string) (DeclID, bool) {
	key := member{parent, name}
	return b.merged.Get(key.hash(), key)
}

// NewBuilder starts the facts of a file. All that a test file declares is InTest.
func NewBuilder(path, text string, role Role) *Builder {
	b := &Builder{buffers: spareBuffers.Get().(*buffers), text: text, role: role, starred: map[DeclID]bool{}}
	b.draft.Path = path
	b.addDecl(Decl{Kind: FileKind}, declSpans{whole: Span{0, int32(len(text))}})
	b.draft.Exprs = append(b.draft.Exprs, Expr{Op: OpUnknown}, Expr{Op: OpNothing})
	b.draft.Lists = append(b.draft.Lists, 0)
	b.scopes = append(b.scopes, scope{parent: -1})
	b.names.Reserve(len(text) / 100)
	b.intern("")
	if role.Test {
		b.Decl(0).Flags |= InTest
	}
	return b
}

// Path returns the file's path.
func (b *Builder) Path() string { return b.draft.Path }

// Text returns the file's text, as its author wrote it.
func (b *Builder) Text() string { return b.text }

// Decl returns a declaration for changing. The pointer is valid until the next one is declared.
func (b *Builder) Decl(id DeclID) *Decl { return &b.draft.Decls[id] }

// Count returns the number of declarations so far, which is the id of the next.
func (b *Builder) Count() int { return len(b.draft.Decls) }

// Current returns the innermost declaration that is open.
func (b *Builder) Current() DeclID { return b.scopes[b.scope].decl }

// InTestBody reports whether a test is open, whose subtests are a part of it.
func (b *Builder) InTestBody() bool {
	id := b.Current()
	for id != 0 && b.Decl(id).Kind != Test {
		id = b.Decl(id).Parent
	}
	return id != 0
}

// Class returns the innermost open class, extension or object, or 0.
func (b *Builder) Class() DeclID {
	id := b.Current()
	for id != 0 && !b.Decl(id).HoldsMethods() {
		id = b.Decl(id).Parent
	}
	return id
}

// InTest reports whether the current declaration is test code.
func (b *Builder) InTest() bool { return b.Decl(b.Current()).Has(InTest) }

// Declare adds a declaration to the current one. A Function in a class becomes a Method.
// Inside a function or block, the name is bound as a local one.
func (b *Builder) Declare(kind Kind, name string, flags Flags, at, whole Span) DeclID {
	id := b.DeclareIn(b.Current(), kind, name, flags, at, whole)
	if name != "" && name != Star && (b.Local() || kind == TypeParam && b.Current() != 0) && kind != Test && kind != Suite {
		b.BindDecl(id, whole.Start)
	}
	return id
}

// DeclareIn adds a member to parent, and binds no local name.
func (b *Builder) DeclareIn(parent DeclID, kind Kind, name string, flags Flags, at, whole Span) DeclID {
	if kind == Function && b.Decl(parent).HoldsMethods() {
		kind = Method
	}
	if name == "" && kind.Listed() {
		flags |= Hidden
	}
	if kind == Field {
		flags |= b.memberFlags(parent, name, at, whole)
	}
	if name == Star {
		b.starred[parent] = true
	}
	if kind == Test {
		flags |= InTest
	}
	flags |= b.Decl(parent).Flags & InTest
	return b.addDecl(Decl{Name: name, Kind: kind, Flags: flags, Parent: parent}, declSpans{at, whole, at.End})
}

func (b *Builder) addDecl(d Decl, spans declSpans) DeclID {
	b.draft.Decls = append(b.draft.Decls, d)
	b.spans = append(b.spans, spans)
	b.values = append(b.values, nil)
	return DeclID(len(b.draft.Decls) - 1)
}

// Merge declares a variable or field of parent on its first assignment, and adds value to what it may hold.
func (b *Builder) Merge(parent DeclID, kind Kind, name string, flags Flags, at, whole Span, value ExprID) DeclID {
	key := member{parent, name}
	merged, isNew := b.merged.Put(key.hash(), key)
	if isNew {
		*merged = b.DeclareIn(parent, kind, name, flags&^Typed, at, whole)
	}
	id := *merged
	if d := b.Decl(id); flags&Typed != 0 && !d.Has(Typed) {
		d.Type, d.Flags = value, d.Flags&^Inferred|Typed
	}
	b.values[id] = append(b.values[id], b.Named(name, value))
	return id
}

// Alias declares an import or export: another name for target.
func (b *Builder) Alias(name string, flags Flags, at Span, target ExprID) DeclID {
	id := b.Declare(Alias, name, flags, at, at)
	b.Decl(id).Type = target
	return id
}

// TypeParam declares a type parameter of the current declaration. The caller sets its bound as Type.
func (b *Builder) TypeParam(name string, at Span) DeclID {
	owner := b.Current()
	id := b.Declare(TypeParam, name, Private, at, Span{b.spans[owner].whole.Start, at.End})
	b.Decl(owner).TypeParams = append(b.Decl(owner).TypeParams, b.Ref(id))
	return id
}

// PassOnExtension makes an alias stand for a function that takes a receiver, once that has its parameters. The alias gets the
// receiver as its only parameter, by which a common name is filed. A generic function may take any receiver, so its alias has none.
func (b *Builder) PassOnExtension(alias, function DeclID) {
	b.Decl(alias).Type = b.Ref(function)
	if d := b.Decl(function); len(d.Params) > 0 && d.TypeParams == nil && b.Decl(d.Parent).TypeParams == nil {
		b.Decl(alias).Params = []Param{d.Params[0]}
	}
}

// Param adds a parameter to the current function and returns its value there, which it also binds to the name.
// The Type of an untyped one is Unknown.
func (b *Builder) Param(p Param) ExprID {
	id := b.Current()
	value := p.Type
	if value == Unknown || b.isString(value) {
		value = b.add(Expr{Op: OpParam, A: int32(id), B: int32(len(b.Decl(id).Params))})
	}
	if p.Type != Unknown && value != p.Type {
		value = b.Holding(p.Type, value)
	}
	if d := b.Decl(id); d.Has(InTest) || d.Kind == Closure {
		p.Spelled = ""
	}
	b.Decl(id).Params = append(b.Decl(id).Params, p)
	if p.Name != "" && p.Flags&(Variadic|Keywords) == 0 {
		b.bind(p.Name, binding{value: value, typed: p.Type != Unknown})
	}
	return value
}

// Returns states the declared result of the current function.
func (b *Builder) Returns(result ExprID) {
	d := b.Decl(b.Current())
	d.Type, d.Flags = result, d.Flags|Typed
}

// Return records a value that the current function returns. It counts when no result is declared.
func (b *Builder) Return(value ExprID) {
	id := b.Current()
	if b.Decl(id).Has(Typed) {
		b.Expect(value, b.Decl(id).Type)
	}
	if b.Decl(id).Callable() {
		b.values[id] = append(b.values[id], value)
	}
}

// Body says that the current declaration's signature ends, and its body starts, at the offset.
func (b *Builder) Body(at int32) {
	id := b.Current()
	b.spans[id].body = at
	if b.Decl(id).Callable() {
		b.Decl(id).Flags |= HasBody
	}
}

// NoBody says that the current declaration is all signature.
func (b *Builder) NoBody() { b.spans[b.Current()].body = b.spans[b.Current()].whole.End }

// Extends adds a supertype, written at the span, to the current class or extension.
func (b *Builder) Extends(super ExprID, at Span) {
	id := b.Current()
	b.Decl(id).Supers = append(b.Decl(id).Supers, super)
	// The name is looked up around the class: inside it, the lookup would need this very supertype.
	head := &b.draft.Exprs[super]
	for head.Op.HasOperand() {
		head = &b.draft.Exprs[head.A]
	}
	if head.Op == OpName && DeclID(head.A) == id {
		head.A = int32(b.Decl(id).Parent)
	}
	b.Use(UseInherit, super, at)
}

// SpaceName turns the dotted name of a package or namespace into the name of its space; "" is the global one.
func SpaceName(dotted string) string {
	if dotted == "" {
		return "."
	}
	return "." + dotted
}

// NestedSpace returns the space of the namespace called name inside another's.
func NestedSpace(outer, name string) string {
	if outer == "." {
		return outer + name
	}
	return outer + "." + name
}

// ExtensionSpace returns the space for the members that extensions add to any type of that name.
func ExtensionSpace(typeName string) string { return "#" + typeName }

// HomeExtensionSpace is the ExtensionSpace for extensions that stand beside their type, in the file at a path. A thousand
// crates may each have an `impl Config`, and a lookup in one of them then meets no other's.
func HomeExtensionSpace(typeName, path string) string { return ExtensionSpace(typeName) + " " + path }

// Publish makes the declaration's members those of the package or namespace with the dotted name.
func (b *Builder) Publish(id DeclID, dotted string) {
	space := SpaceName(dotted)
	b.Decl(id).Inner = space
	for ; len(space) > 1; space = space[:strings.LastIndexByte(space, '.')] {
		b.Mark(space)
	}
}

// Mark states that a name exists while this file does.
func (b *Builder) Mark(name string) { b.draft.Marks = append(b.draft.Marks, name) }

// Share lets other files find this one by a key, as they find a manifest by a Shared setting.
func (b *Builder) Share(key string) {
	b.draft.Settings = append(b.draft.Settings, Setting{Key: key, Shared: true})
}

// Set gives a source file a setting, as a manifest has, for one that configures a tool.
func (b *Builder) Set(key string, values ...string) {
	setting := Setting{Key: strings.Clone(key)}
	for _, value := range values {
		setting.Values = append(setting.Values, strings.Clone(value))
	}
	b.draft.Settings = append(b.draft.Settings, setting)
}

// Skip leaves a range, such as a docstring or an import, out of the hashes by which changes are seen.
// Whatever has a meaning in it must be given to Import or Fold.
func (b *Builder) Skip(span Span) { b.skips = append(b.skips, span) }

// Use records that the current declaration depends on e, whose name token is at the span. It returns e.
func (b *Builder) Use(kind UseKind, e ExprID, at Span) ExprID {
	return b.UseBy(b.Current(), kind, e, at)
}

// UseBy is Use for another owner.
func (b *Builder) UseBy(owner DeclID, kind UseKind, e ExprID, at Span) ExprID {
	if e.Blank() || kind == NoUse {
		return e
	}
	closure := DeclID(0)
	for ; !b.Decl(owner).Kind.OwnsUses(); owner = b.Decl(owner).Parent {
		if closure == 0 && b.Decl(owner).Kind == Closure {
			closure = owner
		}
	}
	b.uses = append(b.uses, draftUse{Use{Kind: kind, Owner: owner, Expr: e, Closure: closure}, at})
	return e
}

// Called records a call whose name token is at the span, and returns its result.
func (b *Builder) Called(callee ExprID, at Span, args ...ExprID) ExprID {
	call := b.Call(callee, args...)
	if callee == Unknown {
		return Unknown
	}
	return b.Use(UseCall, call, at)
}

// Implied records that syntax at the span calls a method of receiver if it has one, and returns the result.
func (b *Builder) Implied(receiver ExprID, method string, at Span, args ...ExprID) ExprID {
	if op := b.draft.Exprs[b.draft.Plain(receiver)].Op; method == "" || b.draft.Plain(receiver).Blank() || op == OpBuiltin || op == OpTuple {
		return Unknown
	}
	return b.Use(UseImplicit, b.Call(b.Member(receiver, method, WantAny), args...), at)
}
