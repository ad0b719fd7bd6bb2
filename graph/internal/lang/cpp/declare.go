package cpp

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A declarator is a name with what is written around it.
type declarator struct {
	name     node
	function node // the parameter list's declarator, if the name is a function or points to one
	indirect bool // the name is no function, but may point to one
	pointer  bool // to the declared type, or an array of it
	borrows  bool // a reference
	value    node
}

func unwrap(n node) (d declarator) {
	for {
		switch strings.TrimPrefix(n.Type(), "abstract_") {
		case "init_declarator":
			d.value = n.Field("value")
		case "function_declarator":
			d.function, d.indirect = n, false
		case "pointer_declarator", "array_declarator":
			d.pointer, d.indirect = d.pointer || !d.function.OK(), true
		case "reference_declarator":
			d.borrows, d.indirect, n = true, true, n.Last()
			continue
		case "parenthesized_declarator", "variadic_declarator":
			n = n.Last()
			continue
		case "attributed_declarator":
			n = n.Child(0)
			continue
		default:
			d.name = n
			if lastName(n).Is("operator_cast") {
				d.function, d.indirect = unwrap(lastName(n).Field("declarator")).function, false
			}
			return d
		}
		n = n.Field("declarator")
	}
}

// lastName returns a name without its qualifiers and template arguments.
func lastName(n node) node {
	for n.Is("qualified_identifier", "template_type", "template_function", "template_method", "dependent_name") &&
		n.Field("name").Or(n.Child(0)).OK() {
		n = n.Field("name").Or(n.Child(0))
	}
	return n
}

func spelling(name node) string {
	if name.Is("operator_cast") {
		return "operator " + strings.Join(strings.Fields(name.Field("type").Text()), " ")
	}
	return lang.WithoutSpace(name.Text())
}

// hasSpecifier reports whether a declaration has a storage class or qualifier, such as static or const.
func hasSpecifier(n node, word string) bool {
	for c := range n.Children() {
		if c.Is("storage_class_specifier", "type_qualifier") && c.Text() == word {
			return true
		}
	}
	return false
}

func (x *extractor) inClass() bool { return x.Decl(x.Current()).HoldsMethods() }

// linkage marks what only the files that include this one can see.
func (x *extractor) linkage(static bool) facts.Flags {
	return lang.If(static || x.internal && !x.inClass(), facts.Static)
}

func (x *extractor) conditional() facts.Flags { return lang.If(x.conditionals > 0, facts.Conditional) }

func (x *extractor) namespace(n node) {
	name := n.Field("name")
	if !name.OK() || n.Has("inline") {
		outer := x.internal
		x.internal = outer || !name.OK()
		x.Children(n.Field("body"))
		x.internal = outer
		return
	}
	for part := range strings.SplitSeq(spelling(name), "::") {
		x.enterNamespace(part, name, n)
		defer x.Leave()
	}
	x.Children(n.Field("body"))
	x.macrosBefore(n.End())
}

func (x *extractor) enterNamespace(name string, at, whole node) {
	outer := x.Decl(x.Current()).Inner
	if !strings.HasPrefix(outer, ".") { // broken source has put it in a class or function
		outer = facts.SpaceName("")
	}
	id := x.DeclareIn(x.Current(), facts.Namespace, name, 0, lang.Span(at), lang.Span(whole))
	if space := facts.NestedSpace(outer, name); space == ".std" { // Specialising a template does not make the library ours.
		x.Decl(id).Name = ""
	} else {
		x.Publish(id, space[1:])
	}
	x.Enter(id)
}

// enterQualifiers opens the namespaces and classes in front of a defined name, and returns how many.
func (x *extractor) enterQualifiers(name, whole, function node) (opened int) {
	for ; name.Is("qualified_identifier"); name = name.Field("name") {
		scope := name.Field("scope")
		if !scope.OK() {
			continue
		}
		opened++
		text := lastName(scope).Text()
		member := !name.Field("name").Is("qualified_identifier") && function.Has("type_qualifier")
		if !member && !x.inClass() && !scope.Is("template_type") && !x.isClass(text) {
			x.enterNamespace(text, scope, whole)
			continue
		}
		class := x.Ident(lastName(scope), facts.WantType)
		id := x.DeclareIn(x.Current(), facts.Extension, text, 0, lang.Span(lastName(scope)), lang.Span(whole))
		x.Enter(id)
		if scope.Is("template_type") {
			x.typeParams()
			class = x.Generic(class, lang.Each(scope.Field("arguments"), x.typ)...)
		}
		x.Decl(id).Inner, x.Decl(id).Type = facts.ExtensionSpace(text), x.Instance(class)
	}
	return opened
}

// isClass tells a class from a namespace by all that one file shows: its spelling, and what is said of it there.
func (x *extractor) isClass(name string) bool {
	if x.classes == nil {
		x.classes = map[string]bool{}
		for i, t := range x.code {
			switch next := x.code.get(i + 1); {
			case t.is("namespace"):
				x.classes[next.text] = false
			case t.is("class", "struct", "~"), t.is("::") && x.code.get(i-1).text == next.text:
				x.classes[next.text] = true
			}
		}
	}
	class, said := x.classes[name]
	return class || !said && (lang.Capitalised(name) || name == lang.Stem(x.Path()))
}

func (x *extractor) leave(scopes int) {
	for range scopes {
		x.Leave()
	}
}

func (x *extractor) typeParams() {
	list := x.template
	x.template = node{}
	for p := range list.Children() {
		name := unwrap(p.Field("declarator")).name.Or(p.Field("name")).Or(p.Find("type_identifier"))
		x.TypeParam(name.Text(), lang.Span(name))
	}
}

// record reads a class, struct, union or enum that has a body, and returns an instance.
func (x *extractor) record(n node) expr {
	name := n.Field("name")
	if typedef := n.Parent(); !name.OK() && typedef.Is("type_definition") {
		name = unwrap(typedef.Field("declarator")).name
	}
	if !name.OK() && x.inClass() && !n.Parent().Field("declarator").OK() && !n.Is("enum_specifier") { // its members are the outer one's
		return x.Children(n.Field("body"))
	}
	defer x.leave(x.enterQualifiers(name, n, node{}))
	flags := facts.TypeOnly | x.linkage(false)
	if name.Is("template_type") { // a specialisation: the name means the general one
		flags |= facts.Inactive
	}
	id := x.Define(facts.Class, lastName(name), n, flags)
	x.Enter(id)
	x.typeParams()
	for base := range n.Find("base_class_clause").Children() {
		if base.Is("type_identifier", "template_type", "qualified_identifier") {
			x.Extends(x.Instance(x.path(base, facts.NoUse, facts.WantType)), lang.Span(lastName(base)))
		}
	}
	first := x.Count()
	x.Children(n.Field("body"))
	x.Leave()
	if n.Is("enum_specifier") && !n.Has("class", "struct") {
		for member, end := facts.DeclID(first), facts.DeclID(x.Count()); member < end; member++ {
			if d := x.Decl(member); d.Kind == facts.Field {
				x.Alias(d.Name, x.linkage(!x.inClass()), lang.Point(n), x.Ref(member))
			}
		}
	}
	return x.Instance(x.Ref(id))
}

func (x *extractor) enumerator(n node) {
	x.Decl(x.Define(facts.Field, n.Field("name"), n, facts.Static|facts.HasBody)).Type = x.Instance(x.Ref(x.Current()))
	x.Visit(n.Field("value"))
}

func (x *extractor) typedef(n node) {
	t := n.Field("type")
	defined := facts.Unknown
	if t.Field("body").OK() {
		defined = x.typ(t)
	}
	for each := range n.Fields("declarator") {
		d := unwrap(each)
		if tag := t.Field("name"); tag.Text() == d.name.Text() && !t.Is("qualified_identifier") ||
			!tag.OK() && t.Field("body").OK() && each == n.Field("declarator") {
			continue // the struct has that name already
		}
		x.typeAlias(d.name, n, func() expr {
			if defined != facts.Unknown {
				return defined
			}
			return x.declared(t, x.typ(t), d)
		})
	}
}

func (x *extractor) typeAlias(name, whole node, target func() expr) {
	id := x.Define(facts.Class, name, whole, facts.TypeAlias|facts.TypeOnly|x.linkage(!x.header && !x.inClass()))
	x.Enter(id)
	x.typeParams()
	value := target()
	x.Decl(id).Type = value
	x.Leave()
}

// declaration reads variables, fields and prototypes.
func (x *extractor) declaration(n node) {
	t, base := n.Field("type"), facts.Unknown
	declarators := slices.Collect(n.Fields("declarator"))
	if declarators == nil && t.Field("body").OK() {
		x.typ(t)
	}
	for _, each := range declarators {
		d := unwrap(each)
		if d.function.OK() && !d.indirect && (!x.Local() || x.plain || hasSpecifier(n, "extern")) {
			if !x.Local() {
				x.function(n, d)
			}
			continue
		}
		if base == facts.Unknown {
			base = x.typ(t)
		}
		d.value = d.value.Or(n.Field("value")).Or(n.Field("default_value"))
		if x.Local() {
			x.local(t, base, d)
		} else {
			x.variable(n, base, d)
		}
	}
}

func (x *extractor) variable(n node, base expr, d declarator) {
	defer x.leave(x.enterQualifiers(d.name, n, node{}))
	x.template = node{}
	kind, flags := facts.Variable, x.linkage(hasSpecifier(n, "static"))
	switch {
	case x.inClass():
		kind, flags = facts.Field, flags|lang.If(d.value.OK(), facts.HasBody)|lang.If(d.name.Is("qualified_identifier"), facts.Static)
	case hasSpecifier(n, "extern") && !d.value.OK():
		kind, flags = facts.Field, flags|facts.Prototype|facts.Inactive
	}
	id := x.Define(kind, lastName(d.name), n, flags)
	if kind == facts.Variable || d.value.OK() {
		x.Enter(id)
		defer x.Leave()
		if t := n.Field("type"); !t.Field("body").OK() {
			x.typ(t)
		}
	}
	value := x.initialise(n.Field("type"), base, d)
	x.Decl(id).Type = value
}

func (x *extractor) function(n node, d declarator) {
	body, name := n.Field("body").Or(n.Find("try_statement")), lastName(d.name)
	if !name.OK() {
		x.Visit(body)
		return
	}
	if !body.OK() && !n.Field("type").OK() && !x.inClass() && !d.name.Is("qualified_identifier") { // a macro's call
		x.unparsed(scan(n.Text(), max(1, n.Start())))
		return
	}
	if !n.Field("type").OK() && !x.inClass() && (token{text: d.name.Text()}).looksLikeMacro() && d.name.Is("identifier") {
		x.definedByMacro(n, name)
		return
	}
	defer x.leave(x.enterQualifiers(d.name, n, d.function))
	kind, text, owner, isFree := facts.Function, spelling(name), x.Current(), !x.inClass()
	pure := n.Has("pure_virtual_clause") || n.Field("default_value").OK()
	flags := x.linkage(hasSpecifier(n, "static")) | lang.If(!body.OK() && !pure, facts.Prototype|facts.Hidden) |
		lang.If(d.function.Has("virtual_specifier"), facts.Overrides) | x.conditional()
	switch {
	case x.inClass() && text == x.Decl(owner).Name:
		flags |= facts.Constructor
	case name.Is("destructor_name", "operator_name", "operator_cast"), x.inClass() && (text == "begin" || text == "end"):
		flags |= facts.Callback
	case !x.InTest() || x.inClass() || !body.OK():
	case text == "setUp" || text == "tearDown":
		flags |= facts.Setup
	case x.registered[text]:
		kind = facts.Test
	case x.plain && strings.HasPrefix(text, "test") && n.Field("type").Text() == "void" && len(parameterList(d.function)) == 0:
		kind = facts.Test
	}
	x.Enter(x.Declare(kind, text, flags, lang.Span(name), lang.Span(n)))
	defer x.Leave()
	x.typeParams()
	x.parameters(d.function)
	// A method's defaults change with its class. Those under an #if change with their file, which holds the condition.
	if flags&(facts.Prototype|facts.Conditional) == facts.Prototype && isFree && d.function.Field("parameters").Has("optional_parameter_declaration") {
		x.Decl(x.Current()).Header = lang.Spelling(d.function)
	}
	if x.plain && !body.OK() && !d.function.Field("parameters").Child(0).OK() { // C's f() says nothing of its parameters
		x.Param(facts.Param{Flags: facts.Variadic})
	}
	switch result := d.function.Find("trailing_return_type").Child(0).Or(n.Field("type")); {
	case flags&facts.Constructor != 0:
		x.Returns(x.SelfOf(owner))
	case !isAuto(result):
		x.Returns(x.declared(result, x.typ(result), declarator{pointer: d.pointer}))
	}
	if body.OK() {
		x.body(n)
	} else {
		x.NoBody()
	}
}

func (x *extractor) body(n node) {
	initialisers, body := n.Find("field_initializer_list"), n.Field("body").Or(n.Find("try_statement"))
	x.Body(initialisers.Or(body).Start())
	for each := range initialisers.Children() {
		name, args := each.Child(0), x.arguments(each.Last())
		// It names a base, the class itself, or a field. Each is constructed.
		made := x.Instance(x.path(name, facts.NoUse, facts.WantType))
		if !lang.Capitalised(lastName(name).Text()) || strings.HasSuffix(name.Text(), "_") {
			made = x.First(x.Member(x.Self(), name.Text(), facts.WantField), made)
		}
		if !made.Blank() && (len(args) != 1 || lang.Capitalised(lastName(name).Text())) { // one argument may only be a pointer to keep
			x.Use(facts.UseImplicit, x.Call(x.Constructors(made), args...), lang.Span(name))
		}
	}
	x.Visit(body)
	x.unparsed(x.takeLost(lang.Span(body)))
}

func parameterList(function node) []node {
	list := slices.Collect(function.Field("parameters").Children())
	if len(list) == 1 && list[0].Text() == "void" {
		return nil
	}
	return list
}

func (x *extractor) parameters(function node) {
	for _, p := range parameterList(function) {
		t, d := p.Field("type"), unwrap(p.Field("declarator").Or(p.Find("variadic_declarator")))
		if p.Is("identifier") {
			d.name = p
		}
		x.Visit(p.Field("default_value"))
		flags := lang.If(p.Is("optional_parameter_declaration"), facts.Optional) |
			lang.If(strings.HasPrefix(p.Type(), "variadic"), facts.Variadic)
		x.Param(facts.Param{Name: d.name.Text(), Type: x.declared(t, x.typ(t), d), Flags: flags})
		if flags&facts.Variadic != 0 {
			x.Bind(d.name.Text(), 0, facts.Unknown)
		}
	}
	if function.Field("parameters").Has("...") {
		x.Param(facts.Param{Flags: facts.Variadic})
	}
}
