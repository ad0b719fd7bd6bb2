package swift

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	hooks = lang.Words("setUp tearDown setUpWithError tearDownWithError")
	// callbacks are the members that the compiler calls unseen.
	callbacks = lang.Words("deinit main wrappedValue projectedValue callAsFunction makeIterator next subscript")
)

// plain returns a name without the backquotes that let it be a keyword.
func plain(name node) string { return strings.Trim(name.Text(), "`") }

func (x *extractor) define(kind facts.Kind, name, whole node, flags facts.Flags) facts.DeclID {
	if x.Decl(x.Current()).Kind == facts.Extension { // on a library's value, the name may mean this
		x.Mark(facts.ExtensionSpace("." + plain(name)))
	}
	return x.Declare(kind, plain(name), flags, lang.Span(name.Or(whole)), lang.Span(whole))
}

// modified reports whether a declaration has any of the modifiers, or of the attributes, which start with "@".
func modified(n node, words ...string) bool {
	for m := range n.Find("modifiers").Children() {
		text := m.Text()
		if m.Is("attribute") {
			text = "@" + m.Child(0).Text()
		}
		if slices.Contains(words, text) {
			return true
		}
	}
	return false
}

// modifiers returns the flags that a member's words give it.
func modifiers(n node) facts.Flags {
	return lang.If(modified(n, "static", "class") || n.Has("class") && !n.Is("class_declaration"), facts.Static) |
		lang.If(modified(n, "private", "fileprivate") && n.Parent().Is("source_file"), facts.Private) |
		lang.If(modified(n, "override"), facts.Overrides) | lang.If(modified(n, "@objc", "@IBAction"), facts.Callback)
}

// attributes reads a declaration's. One that names a type, such as a property wrapper, constructs it.
func (x *extractor) attributes(n node) {
	for attribute := range n.Find("modifiers").Children() {
		if name := attribute.Child(0); attribute.Is("attribute") && lang.Capitalised(name.Text()) {
			x.class(name, facts.UseValue)
			for arg := name.Next(); arg.OK(); arg = arg.Next() {
				x.Visit(arg)
			}
		}
	}
}

func (x *extractor) typeDeclaration(n node) {
	name := n.Field("name")
	if n.Has("extension") {
		target := x.Instance(x.class(name, facts.NoUse))
		id := x.extension(name, n)
		x.Decl(id).Type = target
		x.Enter(id)
		x.Use(facts.UseType, x.TypeOf(target), lang.Span(typeName(name)))
	} else {
		x.Enter(x.define(facts.Class, name, n, modifiers(n)|lang.If(n.Is("protocol_declaration"), facts.Interface)))
	}
	defer x.Leave()
	x.attributes(n)
	x.typeParams(n)
	for c := range n.Children() {
		if super := c.Field("inherits_from"); super.Is("user_type") {
			x.Extends(x.Instance(x.class(super, facts.NoUse)), lang.Span(typeName(super)))
		}
	}
	x.Children(n.Field("body"))
	if n.Has("struct") && !n.Field("body").Has("init_declaration") {
		x.memberwise(n)
	}
}

// extension declares one. Its members' ids start with the type's name as it is written.
func (x *extractor) extension(name, whole node) facts.DeclID {
	var parts []string
	for part := range name.Children() {
		if part.Is("type_identifier") {
			parts = append(parts, part.Text())
		}
	}
	id := x.Declare(facts.Extension, strings.Join(parts, "."), 0, lang.Span(typeName(name)), lang.Span(whole))
	x.Decl(id).Inner = facts.ExtensionSpace(typeName(name).Text())
	return id
}

// memberwise declares the initialiser that a struct gets from its stored properties.
func (x *extractor) memberwise(n node) {
	var params []facts.Param
	for id := x.Current() + 1; int(id) < x.Count(); id++ {
		if d := x.Decl(id); d.Parent == x.Current() && d.Kind == facts.Field && !d.Has(facts.Static) {
			params = append(params, facts.Param{Name: d.Name, Type: d.Type, Flags: facts.Optional})
		}
	}
	x.Decl(x.Declare(facts.Function, "init", facts.Constructor|facts.Hidden, lang.Point(n), lang.Point(n))).Params = params
}

func (x *extractor) typeAlias(n node) {
	if n.Is("associatedtype_declaration") {
		bound := x.typ(typeIn(n))
		x.Decl(x.define(facts.TypeParam, n.Field("name"), n, 0)).Type = bound
		return
	}
	id := x.define(facts.Class, n.Field("name"), n, modifiers(n)|facts.TypeAlias)
	x.Enter(id)
	defer x.Leave()
	x.typeParams(n)
	target := x.typ(typeIn(n))
	x.Decl(id).Type = target
}

// enumCases declares each as a constant, or if it has values as a function that takes them.
func (x *extractor) enumCases(n node) {
	self := x.Self()
	for name := range n.Fields("name") {
		values := name.Next()
		if !values.Is("enum_type_parameters") {
			x.Decl(x.define(facts.Field, name, n, facts.Static)).Type = self
			continue
		}
		x.Enter(x.define(facts.Function, name, n, facts.Static|facts.Hidden))
		label := ""
		for part := range values.Children() {
			if part.Is("simple_identifier") {
				label = part.Text()
			} else if isType(part) {
				x.labelled(facts.Param{Name: label, Type: x.typ(part),
					Flags: lang.If(part.Next().OK() && !isType(part.Next()) && !part.Next().Is("simple_identifier"), facts.Optional)})
				label = ""
			}
		}
		x.Returns(self)
		x.Leave()
	}
}

// labelled adds a parameter whose Name is its label, which is no variable.
func (x *extractor) labelled(p facts.Param) {
	d := x.Decl(x.Current())
	d.Params = append(d.Params, p)
}

func (x *extractor) function(n node) {
	name, kind, flags := n.Field("name"), facts.Function, modifiers(n)
	if !n.Is("function_declaration", "protocol_function_declaration") {
		name = n.Find("init", "deinit", subscript)
	}
	inClass := x.Decl(x.Current()).HoldsMethods()
	switch word := name.Text(); {
	case n.Is("init_declaration"):
		flags |= facts.Constructor | lang.If(x.InTest() && strings.Contains(n.Parent().Text(), "@Test"), facts.Setup)
	case modified(n, "@Test"), x.InTest() && inClass && strings.HasPrefix(word, "test") && !n.Has("parameter") &&
		flags&facts.Static == 0 && !modified(n, "private"):
		kind = facts.Test
	case x.InTest() && hooks[word]:
		flags |= facts.Setup
	case callbacks[word] || !name.Is("simple_identifier"):
		flags |= facts.Callback
	}
	x.Enter(x.define(kind, name, n, flags))
	defer x.Leave()
	x.attributes(n)
	x.typeParams(n)
	for p := range n.Children() {
		if p.Is("parameter") {
			x.parameter(p, name.Is("simple_identifier", "init"))
		}
	}
	result := x.typ(typeIn(n))
	if n.Is("init_declaration") {
		result = x.Self()
	}
	x.Returns(result)
	x.body(n.Field("body").Or(n.Find("computed_property")), result)
}

// parameter reads one. With named, its name is its label too.
func (x *extractor) parameter(n node, named bool) {
	name, p := n.Field("name"), facts.Param{Type: x.typ(typeIn(n))}
	if label := n.Field("external_name"); label.Text() != "_" && (named || label.OK()) {
		p.Name = plain(label.Or(name))
	}
	value := p.Type
	if hasDefault(n) {
		p.Flags = facts.Optional
		if fallback := n.Next(); fallback.Role() == "default_value" {
			x.visit(fallback, p.Type)
		}
	}
	if n.Has("...") {
		p.Flags, value = facts.Variadic, x.Builtin("Array", value)
	}
	x.labelled(p)
	x.BindTyped(plain(name), n.Parent().Find("function_body", "computed_property").Start(), value)
}

// hasDefault reports whether "=" follows a parameter.
func hasDefault(param node) bool {
	rest := param.Parent().Text()[param.End()-param.Parent().Start():]
	return strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), "=")
}

func (x *extractor) body(n node, result expr) {
	if !n.OK() {
		x.NoBody()
		return
	}
	outer := x.result
	x.result = result
	x.Body(n.Start())
	for part := range n.Children() {
		x.statements(part, result)
	}
	x.result = outer
}

// statements reads a body. If it is one expression, that is the result, which it returns.
func (x *extractor) statements(n node, result expr) expr {
	if n.Is("statements") && !n.Child(1).OK() {
		return x.visit(n.Child(0), result)
	}
	x.Visit(n)
	return facts.Nothing
}

// properties reads `let` and `var`, which may declare several names.
func (x *extractor) properties(n node) {
	parts := map[string]node{}
	flush := func() {
		if parts["name"].OK() {
			x.property(n, parts["name"], parts["type_annotation"], parts["value"], parts["computed_value"].Or(parts["willset_didset_block"]))
		}
		clear(parts)
	}
	for c := range n.Tokens() {
		switch role := c.Role(); {
		case role == "name":
			flush()
			parts[role] = c
		case role != "":
			parts[role] = c
		default:
			parts[c.Type()] = c
		}
	}
	flush()
}

func (x *extractor) property(n, pattern, annotation, value, code node) {
	name := pattern.Field("bound_identifier")
	if x.Local() || !name.OK() {
		declared := x.typ(annotation)
		held := x.visit(value, declared)
		if annotation.OK() {
			held = declared
		}
		x.Visit(code)
		x.pattern(pattern, held, true, max(pattern.End(), value.End()))
		return
	}
	kind, flags := facts.Variable, modifiers(n)|lang.If(callbacks[name.Text()], facts.Callback)
	switch {
	case code.Is("computed_property") || n.Is("protocol_property_declaration"):
		kind, flags = facts.Function, flags|facts.Property
	case x.Decl(x.Current()).HoldsMethods():
		kind, flags = facts.Field, flags|lang.If(code.OK() || value.OK() && !strings.HasSuffix(value.Type(), "_literal") ||
			value.Is("array_literal", "dictionary_literal", "lambda_literal") && value.Child(0).OK(), facts.HasBody)
	}
	id := x.define(kind, name, n, flags)
	x.Enter(id)
	defer x.Leave()
	x.attributes(n)
	held := x.typ(annotation)
	if initial := x.visit(value, held); !annotation.OK() {
		held = initial
	}
	x.Returns(held)
	if code.OK() || kind == facts.Function {
		x.Block()
		x.Bind("newValue", 0, held)
		x.Bind("oldValue", 0, held)
		x.body(code, held)
		x.Leave()
	}
}
