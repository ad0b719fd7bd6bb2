package php

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// enterNamespace opens a namespace, which lasts until the next.
func (x *extractor) enterNamespace(n node) {
	if x.namespace != 0 {
		x.Leave()
	}
	x.space, x.imported = strings.ReplaceAll(n.Field("name").Text(), `\`, "."), map[string]expr{}
	x.fullNames = map[string]string{}
	x.namespace = x.Define(facts.Namespace, node{}, n, 0)
	x.Publish(x.namespace, x.space)
	x.Enter(x.namespace)
	x.Children(n.Field("body"))
}

func (x *extractor) use(n node) {
	x.SkipImport(n)
	prefix := n.Find("namespace_name").Text()
	for clause := range n.Find("namespace_use_group").Or(n).Children() {
		full, want := strings.TrimLeft(prefix+`\`+clause.Child(0).Text(), `\`), facts.WantType
		if n.Has("function", "const") || clause.Has("function", "const") {
			want = facts.WantAny
		}
		at := lastName(clause.Child(0))
		target := x.Use(facts.UseImport, x.rooted(full, want), lang.Span(at))
		name := clause.Field("alias").Or(at)
		kind := clause.Find("function", "const").Or(n.Find("function", "const"))
		x.Import(name.Text(), lang.Span(name), facts.Digest(kind.Type(), x.space, full))
		if want == facts.WantType {
			x.imported[name.Text()] = target
			x.fullNames[name.Text()] = full
		} else {
			x.Alias(name.Text(), facts.Private, lang.Span(name), target)
		}
	}
}

func lastName(n node) node { return n.Last().Or(n) }

// rooted is what a name means that starts at the global namespace.
func (x *extractor) rooted(full string, want facts.Want) expr {
	cut := strings.LastIndexByte(full, '\\')
	return x.Member(x.Space(strings.Trim(strings.ReplaceAll(full[:cut+1], `\`, "."), ".")), full[cut+1:], want)
}

// named is what a name means in the current namespace. Only a bare function or constant may be the global one.
func (x *extractor) named(name string, want facts.Want) expr {
	first, rest, qualified := strings.Cut(name, `\`)
	switch full, aliased := x.fullNames[first]; {
	case !qualified && want != facts.WantType:
		return x.Global(name, x.namespace, want)
	case first == "":
		return x.rooted(rest, want)
	case first == "namespace":
		name = rest
	case aliased && !qualified:
		return x.imported[name]
	case aliased:
		return x.rooted(full+`\`+rest, want)
	}
	return x.rooted(x.space+`\`+name, want)
}
