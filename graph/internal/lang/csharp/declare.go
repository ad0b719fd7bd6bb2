package csharp

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	// A step of Reqnroll or SpecFlow, such as [When("...")], stands for the scenarios that use it.
	testAttributes  = lang.Words("Test TestCase TestCaseSource TestMethod DataTestMethod Given When Then StepDefinition")
	setupAttributes = lang.Words(`SetUp TearDown OneTimeSetUp OneTimeTearDown TestInitialize TestCleanup ClassInitialize ClassCleanup
		AssemblyInitialize AssemblyCleanup BeforeTestRun AfterTestRun BeforeFeature AfterFeature BeforeScenario AfterScenario`)
	sourceAttributes = lang.Words("MemberData TestCaseSource TestFixtureSource ValueSource DynamicData")
	// inertAttributes say nothing about who calls a method.
	inertAttributes = lang.Words(`Obsolete MethodImpl Pure SuppressMessage Conditional DebuggerStepThrough EditorBrowsable NotNull
		DoesNotReturn MemberNotNull`)
	callbacks = lang.Words("ToString Equals GetHashCode Dispose DisposeAsync GetEnumerator GetAwaiter Deconstruct")
	teardowns = lang.Words("Dispose DisposeAsync InitializeAsync")
)

func modified(n node, words ...string) bool {
	for c := range n.Children() {
		if c.Is("modifier") && slices.Contains(words, c.Text()) {
			return true
		}
	}
	return false
}

// attributes reads a declaration's attributes.
func (x *extractor) attributes(n node) {
	for list := range n.Children() {
		if list.Is("attribute_list") {
			x.Children(list)
		}
	}
}

func (x *extractor) attribute(n node) {
	name := n.Field("name")
	suffix := "Attribute"
	if strings.HasSuffix(name.Text(), suffix) {
		suffix = ""
	}
	class := x.suffixed(name, facts.UseType, suffix)
	x.Use(facts.UseRuns, x.Constructors(class), lang.Span(name))
	list := n.Find("attribute_argument_list")
	args := lang.Each(list, func(arg node) expr {
		if value := arg.Last(); value.Is("assignment_expression") { // the grammar's reading of `Name = "a"`
			return x.Keyword(value.Field("left").Text(), x.Visit(value.Field("right")))
		} else if arg.Child(0) != value {
			return x.Keyword(arg.Child(0).Text(), x.Visit(value))
		}
		return x.Visit(arg.Last())
	})
	if !n.Parent().Parent().Is("parameter") { // packs would take it for the method's own
		x.Annotate(class, lang.Span(name), args...)
	}
	if sourceAttributes[strings.TrimSuffix(lastName(name).Text(), "Attribute")] {
		x.useSource(list)
	}
}

// useSource makes a test use the member that supplies its cases, as in [MemberData("Sums", MemberType = typeof(Samples))].
func (x *extractor) useSource(arguments node) {
	var owner, name node
	for arg := range arguments.Children() {
		switch value := arg.Last().Field("right").Or(arg.Last()); {
		case value.Is("typeof_expression"):
			owner = value.Field("type")
		case value.Is("string_literal") && !name.OK():
			name = value
		}
	}
	switch {
	case name.OK() && owner.OK():
		x.Use(facts.UseValue, x.Member(x.class(owner, facts.NoUse), lang.Unquote(name), facts.WantAny), lang.Span(name))
	case name.OK():
		x.Use(facts.UseValue, x.Global(lang.Unquote(name), x.Current(), facts.WantAny), lang.Span(name))
	}
}

// role returns what a method's attributes say of it.
func role(n node) (kind facts.Kind, flags facts.Flags) {
	for list := range n.Children() {
		for a := range list.Children() {
			switch name := strings.TrimSuffix(lastName(a.Field("name")).Text(), "Attribute"); {
			case !a.Is("attribute"):
			case testAttributes[name] || strings.HasSuffix(name, "Fact") || strings.HasSuffix(name, "Theory"):
				return facts.Test, 0
			case setupAttributes[name]:
				flags |= facts.Setup
			case !inertAttributes[name]: // a framework finds it
				flags |= facts.Callback
			}
		}
	}
	return facts.Function, flags
}

func (x *extractor) namespace(n node) {
	whole := lang.Span(n)
	if !n.Field("body").OK() {
		whole.End = n.Parent().End()
	}
	for part := range strings.SplitSeq(n.Field("name").Text(), ".") {
		part = strings.TrimSpace(part)
		space := facts.NestedSpace(x.space(), part)
		id := x.Declare(facts.Namespace, part, 0, lang.Span(n.Field("name")), whole)
		x.Publish(id, space[1:])
		x.Enter(id)
		if n.Field("body").OK() {
			defer x.Leave()
		}
	}
	x.Children(n.Field("body"))
}

// space returns the nearest shared space that is open.
func (x *extractor) space() string {
	id := x.Current()
	for x.Decl(id).Inner == "" {
		id = x.Decl(id).Parent
	}
	return x.Decl(id).Inner
}

func typeParamList(n node) node { return n.Find("type_parameter_list") }

// defineType declares a type, and opens it.
func (x *extractor) defineType(n node, flags facts.Flags) facts.DeclID {
	name := n.Field("name")
	id := x.Define(facts.Class, name, n, flags|lang.If(modified(n, "file"), facts.Private))
	full := withArity(name.Text(), len(slices.Collect(typeParamList(n).Children())))
	if full != name.Text() {
		x.Alias(full, 0, lang.Point(name), x.Ref(id))
	}
	if modified(n, "partial") {
		x.Decl(id).Inner = x.space() + "+" + full
	}
	x.Enter(id)
	x.attributes(n)
	x.typeParams(n)
	return id
}

func (x *extractor) typeParams(n node) {
	ids := map[string]facts.DeclID{}
	for p := range typeParamList(n).Children() {
		ids[p.Field("name").Text()] = x.TypeParam(p.Field("name").Text(), lang.Span(p.Field("name")))
	}
	for clause := range n.Children() {
		id := ids[clause.Child(0).Text()]
		if !clause.Is("type_parameter_constraints_clause") || id == 0 {
			continue
		}
		var bounds []expr
		for c := range clause.Children() {
			if c.Field("type").OK() {
				bounds = append(bounds, x.typ(c.Field("type")))
			}
		}
		if bounds != nil {
			x.Decl(id).Type = x.All(bounds...)
		}
	}
}

func (x *extractor) typeDeclaration(n node) {
	id := x.defineType(n, lang.If(n.Is("interface_declaration"), facts.Interface))
	defer x.Leave()
	var baseArguments node
	for base := range n.Find("base_list").Children() {
		if list := base.Find("argument_list"); list.OK() || base.Is("argument_list") {
			baseArguments = list.Or(base)
		}
		base = base.Field("type").Or(base)
		if !base.Is("argument_list", "predefined_type") {
			x.Extends(x.Instance(x.class(base, facts.NoUse)), lang.Span(lastName(base)))
			if strings.HasSuffix(lastName(base).Text(), "Fixture") { // xUnit constructs the type argument
				x.Use(facts.UseImplicit, x.Call(x.TypeOf(x.typ(base.Find("type_argument_list").Child(0)))), lang.Span(base))
			}
		}
	}
	if primary := n.Find("parameter_list"); primary.OK() {
		constructor := x.Declare(facts.Function, "", facts.Constructor, lang.Point(primary), lang.Point(primary))
		x.Enter(constructor)
		x.parameters(primary)
		x.Use(facts.UseImplicit, x.Call(x.Constructors(x.Super()), x.arguments(baseArguments)...), lang.Point(primary))
		x.Leave()
		for _, p := range x.Decl(constructor).Params {
			x.Decl(x.Declare(facts.Field, p.Name, 0, lang.Point(primary), lang.Point(primary))).Type = p.Type
		}
	}
	for member := range n.Field("body").Children() {
		if member.Is("enum_member_declaration") {
			x.Decl(x.Define(facts.Field, member.Field("name"), member, facts.Static|facts.Case)).Type = x.Instance(x.Ref(id))
			member = member.Field("value")
		}
		x.Visit(member)
	}
}

func (x *extractor) delegate(n node) {
	id := x.defineType(n, facts.TypeAlias)
	defer x.Leave()
	signature := x.Define(facts.Closure, node{}, n.Field("parameters").Or(n), facts.Private)
	x.Decl(id).Type = x.Ref(signature)
	x.Enter(signature)
	x.parameters(n.Field("parameters"))
	x.Returns(x.typ(n.Field("type")))
	x.Leave()
}

func (x *extractor) fields(n node) {
	x.attributes(n)
	list := n.Find("variable_declaration")
	declared := x.typ(list.Field("type"))
	for declarator := range list.Children() {
		if declarator.Is("variable_declarator") {
			x.field(declarator, initialValue(declarator), declared, lang.If(modified(n, "static", "const"), facts.Static))
		}
	}
}

// initialValue returns what follows the "=" in a declarator or parameter.
func initialValue(n node) node { return n.Find("=").Next() }

// field declares a field. One with an initial value owns what that value uses.
func (x *extractor) field(n, value node, declared expr, flags facts.Flags) {
	id := x.Define(facts.Field, n.Field("name"), n, flags|lang.If(value.OK() && !strings.HasSuffix(value.Type(), "_literal"), facts.HasBody))
	x.Decl(id).Type = declared
	x.Enter(id)
	if value.OK() {
		held := x.value(value, declared)
		x.Decl(id).Value = held
	}
	x.Leave()
}

func (x *extractor) memberFlags(n node) facts.Flags {
	owner := x.Decl(x.Current())
	private := owner.Inner == "" && !owner.Has(facts.Interface) && !modified(n, "public", "protected", "internal") &&
		!n.Has("explicit_interface_specifier")
	return lang.If(modified(n, "static"), facts.Static) | lang.If(modified(n, "override"), facts.Overrides) | lang.If(private, facts.Private)
}

// property reads a property, indexer or event. One that only stores a value is a field.
func (x *extractor) property(n node) {
	var bodies []node
	for accessor := range n.Field("accessors").Children() {
		if body := accessor.Field("body"); body.OK() {
			bodies = append(bodies, body)
		}
	}
	if arrow := n.Find("arrow_expression_clause"); arrow.OK() {
		bodies = append(bodies, arrow)
	}
	name, at, flags := n.Field("name").Text(), n.Field("name"), x.memberFlags(n)|facts.Property
	switch {
	case n.Is("indexer_declaration"):
		name, at, flags = indexer, n.Find("this").Or(n), flags&^facts.Property
	case bodies == nil && !x.Decl(x.Current()).Has(facts.Interface) && !modified(n, "abstract", "virtual"):
		x.attributes(n)
		x.field(n, initialValue(n), x.typ(n.Field("type")), flags&facts.Static)
		return
	}
	x.Enter(x.Declare(facts.Function, name, flags, lang.Span(at), lang.Span(n)))
	defer x.Leave()
	x.attributes(n)
	x.parameters(n.Field("parameters"))
	declared := x.typ(n.Field("type"))
	x.Returns(declared)
	x.BindTyped("value", 0, declared)
	x.value(initialValue(n), declared)
	if bodies == nil {
		x.NoBody()
		return
	}
	x.Body(bodies[0].Start())
	for _, body := range bodies {
		x.Visit(body)
	}
}

func (x *extractor) method(n node) {
	at, body := n.Field("name").Or(n.Find("operator")).Or(n), n.Field("body")
	name := at.Text()
	kind, flags := role(n)
	flags |= x.memberFlags(n) | lang.If(callbacks[name], facts.Callback) | lang.If(x.InTest() && teardowns[name], facts.Setup)
	switch n.Type() {
	case "constructor_declaration":
		if flags&facts.Static == 0 {
			flags |= facts.Constructor
		}
		flags |= lang.If(flags&facts.Static != 0 || x.InTest(), facts.Setup)
	case "destructor_declaration":
		name, flags = "~"+name, flags|facts.Callback
	case "operator_declaration":
		name, flags = "operator"+n.Field("operator").Text(), flags|facts.Callback
	case "conversion_operator_declaration":
		name, flags = "operator "+lastName(n.Field("type")).Text(), flags|facts.Callback
	}
	extends := modified(n.Field("parameters").Child(0), "this")
	flags |= lang.If(extends, facts.Receives) | lang.If(modified(n, "partial") && !body.OK(), facts.Prototype|facts.Hidden)
	id := x.Declare(kind, name, flags, lang.Span(at), lang.Span(n))
	var alias facts.DeclID
	if extends && flags&facts.Private == 0 { // whoever sees the namespace sees it
		x.Mark(facts.ExtensionSpace("." + name))
		alias = x.DeclareIn(x.Decl(x.Current()).Parent, facts.Alias, name, facts.TypeOnly|facts.Static, lang.Point(at), lang.Point(at))
	}
	x.Enter(id)
	defer x.Leave()
	x.attributes(n)
	x.typeParams(n)
	x.parameters(n.Field("parameters"))
	if alias != 0 {
		x.PassOnExtension(alias, id)
	}
	x.Returns(x.typ(n.Field("returns").Or(n.Field("type"))))
	if !body.OK() {
		x.NoBody()
		return
	}
	chained := n.Find("constructor_initializer")
	x.Body(chained.Or(body).Start())
	if chained.OK() {
		class := x.Self()
		if chained.Has("base") {
			class = x.Super()
		}
		x.Use(facts.UseImplicit, x.Call(x.Constructors(class), x.arguments(chained.Find("argument_list"))...),
			lang.Span(chained.Find("base", "this")))
	}
	x.Visit(body)
}

func (x *extractor) parameters(list node) {
	if list.Is("implicit_parameter") {
		x.Param(facts.Param{Name: list.Text()})
	}
	for p := range list.Children() {
		if p.Is("parameter") && strings.HasSuffix(x.source[:p.Start()], "params ") { // of a collection, which a repair has hidden
			x.variadic(p)
		} else if p.Is("parameter") {
			x.attributes(p)
			x.Visit(initialValue(p))
			x.Param(facts.Param{Name: p.Field("name").Text(), Type: x.typ(p.Field("type")), Flags: lang.If(p.Has("="), facts.Optional)})
		}
	}
	if list.Field("name").OK() { // params of an array
		x.variadic(list)
	}
}

func (x *extractor) variadic(n node) {
	name, all := n.Field("name").Text(), x.typ(n.Field("type"))
	x.Param(facts.Param{Name: name, Type: x.Element(all), Flags: facts.Variadic})
	x.BindTyped(name, 0, all)
}
