// Package kotlin reads Kotlin, with the conventions of JUnit and kotlin.test.
//
// It shares Java's packages. What the compiler adds for Java's sake (FileKt, INSTANCE, Companion, getters) is declared
// hidden. The receiver of an extension or a lambda is a star import in it, so that bare names find its members.
package kotlin

import (
	_ "embed" // the prelude
	"strings"

	grammar "github.com/smacker/go-tree-sitter/kotlin"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

//go:embed prelude.txt
var prelude string

// Language is Kotlin.
var Language = &lang.Language{
	Name:       "kotlin",
	Family:     jvm.Family,
	Extensions: []string{".kt"},
	IsTest:     jvm.IsTest,
	Extract:    extract,
	Prelude:    prelude,
	Commands:   jvm.Commands,
	Rules:      rules(),
}

func rules() lang.Rules {
	r := jvm.Rules()
	r.MarksOverrides, r.Call, r.Index = true, "invoke", "get"
	return r
}

var kotlin = syntax.NewGrammar(grammar.GetLanguage)

type (
	node = syntax.Node
	expr = facts.ExprID
)

// A receiver is what `this` may mean, with the label that picks it.
type receiver struct {
	label string
	value expr
}

type extractor struct {
	lang.Walker
	source    string          // without repairs
	receivers []receiver      // innermost last
	it        expr            // the implicit parameter of the lambdas around
	data      map[string]bool // see noteData
	lambdas   []facts.DeclID  // the stars that stand for their receivers
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{Walker: lang.Walker{Builder: b}, source: text, data: map[string]bool{}}
	x.Visit, b.ImplicitSelf = x.visit, true
	text, delegates := withoutDelegates(text)
	return lang.Walk(kotlin, b, text, func(root node) {
		var parts []string
		for part := range root.Find("package_header").Child(0).Children() {
			parts = append(parts, name(part))
		}
		b.Publish(0, strings.Join(parts, "."))
		b.Alias(facts.Star, facts.Private, facts.Span{}, b.Space(""))
		x.noteData(root)
		x.Children(root)
		for _, d := range delegates {
			x.Called(x.Global(d.name, 0, facts.WantAny), d.at, x.Spread(facts.Unknown))
		}
		x.facade(root)
		x.settleLambdas()
	}, repairs()...)
}

// settleLambdas gives each lambda the receiver of the function type that is expected of it.
func (x *extractor) settleLambdas() {
	for _, star := range x.lambdas {
		x.Decl(star).Type = x.ParamOf(x.Decl(x.Decl(star).Parent).Context, "this", 0)
	}
}

func name(n node) string { return jvm.Unescaped(n.Text()) }

func capitalise(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// facade declares the class through which Java sees the file's functions.
func (x *extractor) facade(root node) {
	class := capitalise(lang.Stem(x.Path())) + "Kt"
	for n := range root.Children() {
		if call := n.Child(0); n.Is("file_annotation") && call.Child(0).Text() == "JvmName" {
			class = lang.Unquote(call.Last().Child(0))
		}
	}
	members := facts.DeclID(x.Count())
	id := x.DeclareIn(0, facts.Class, class, facts.Hidden, facts.Span{}, facts.Span{})
	x.lend(0, members, id)
}

// lend makes the functions and fields of from, declared before end, known by their names in another class too.
func (x *extractor) lend(from, end, to facts.DeclID) {
	for id := from + 1; id < end; id++ {
		if d := x.Decl(id); d.Parent == from && d.Name != "" && d.Kind != facts.Class && d.Kind != facts.Alias && d.Kind != facts.TypeParam &&
			(from != 0 || !d.Has(facts.Private)) {
			x.Decl(x.DeclareIn(to, facts.Alias, d.Name, 0, facts.Span{}, facts.Span{})).Type = x.Ref(id)
		}
	}
}

func (x *extractor) importLine(n node) {
	x.Skip(lang.Span(n))
	target, last := x.Space(""), n.Child(0).Last()
	for part := range n.Child(0).Children() {
		target = x.Member(target, name(part), facts.WantAny)
	}
	bound := name(n.Find("import_alias").Child(0).Or(last))
	if n.Has("wildcard_import") {
		bound = facts.Star
	}
	x.Alias(bound, facts.Private, lang.Span(last), x.Use(facts.UseImport, target, lang.Span(last)))
}

var typeNodes = []string{"user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type"}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "nullable_type", "parenthesized_type", "type_projection", "parameter", "not_nullable_type":
		return x.typ(n.Find(typeNodes...))
	case "function_type":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		for p := range n.Find("function_type_parameters").Children() {
			x.Param(facts.Param{Type: x.typ(p)})
		}
		if n.Has(".") {
			x.Param(facts.Param{Name: "this", Type: x.literalReceiver(n.Child(0)), Flags: facts.KeywordOnly | facts.Optional})
		}
		x.Returns(x.typ(n.Last()))
		return x.Ref(id)
	case "user_type", "type_identifier":
		if java := jvm.JavaName(n.Text()); java != "" {
			return x.Builtin(java)
		}
		return x.Instance(x.class(n, facts.UseType))
	}
	return facts.Unknown
}

// literalReceiver reads the T of T.() -> R. The grammar takes only a simple name, so a repair may have hidden a dot.
func (x *extractor) literalReceiver(n node) expr {
	outer, inner, dotted := strings.Cut(x.source[n.Start():n.End()], ".")
	if !dotted {
		return x.typ(n)
	}
	class := x.Member(x.Name(outer, n.Start(), facts.WantType), inner, facts.WantType)
	return x.Instance(x.Use(facts.UseType, class, lang.Span(n)))
}

// class returns the class that a type's name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr {
	if n.Is("type_identifier") {
		return x.Use(kind, x.Name(name(n), n.Start(), facts.WantType), lang.Span(n))
	}
	class := facts.Unknown
	for i, part := range lang.Indexed(n) {
		switch {
		case part.Is("type_arguments"):
			class = x.Generic(class, lang.Each(part, x.typ)...)
		case i == 0:
			class = x.class(part, kind)
		default:
			class = x.Use(kind, x.Member(class, name(part), facts.WantType), lang.Span(part))
		}
	}
	return class
}

// typeName returns the token that names a type.
func typeName(n node) (last node) {
	for part := range n.Children() {
		if part.Is("type_identifier") {
			last = part
		}
	}
	return last.Or(n)
}

func (x *extractor) typeParams(n node) {
	for p := range n.Find("type_parameters").Children() {
		token, bound := p.Find("type_identifier"), p.Find(typeNodes...)
		for constraint := range n.Find("type_constraints").Children() {
			if constraint.Child(0).Text() == token.Text() {
				bound = constraint.Last()
			}
		}
		id := x.TypeParam(token.Text(), lang.Span(token))
		if bound.Text() != "Any" {
			value := x.typ(bound)
			x.Decl(id).Type = value
		}
	}
}
