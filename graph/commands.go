package graph

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Command is a program to run in a folder that is relative to the root.
type Command struct {
	Dir  string
	Argv []string
}

// TestCommands returns what runs just those tests, as nearly as each ecosystem's runner allows.
func (s *Snapshot) TestCommands(tests []Symbol) []Command {
	cases := map[*lang.Language][]lang.TestCase{}
	for _, n := range s.graph.NodesOf(tests...) {
		l := s.graph.At(n.File).Language()
		cases[l] = append(cases[l], s.testCase(n))
	}
	var commands []Command
	for _, l := range extract.Languages() {
		if cases[l] == nil || l.Commands == nil {
			continue
		}
		for _, c := range l.Commands(link.NewProject(s.graph.World(), l), cases[l]) {
			commands = append(commands, Command(c))
		}
	}
	return commands
}

func (s *Snapshot) testCase(n index.Node) lang.TestCase {
	u := s.graph.At(n.File).Unit()
	t := lang.TestCase{File: u.Path, Scope: index.Scope(u.File, n.Decl, true), Name: u.Decls[n.Decl].Name}
	class := index.Node{File: n.File, Decl: u.Decls[n.Decl].Parent}
	t.Shared = slices.ContainsFunc(s.graph.Incoming(class), func(e index.InEdge) bool { return e.Kind == link.Inherits })
	for in := n.Decl; in != 0 && t.Space == ""; {
		in = u.Decls[in].Parent
		if !u.Decls[in].HoldsMethods() {
			t.Space = strings.TrimPrefix(u.Decls[in].Inner, ".")
		}
	}
	return t
}
