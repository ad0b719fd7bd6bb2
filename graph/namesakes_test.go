package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/graph"
)

// Beyond a hundred namesakes, a use looks only at those that are filed for it. Each edit here files one elsewhere.
const manyNamesakes = 120

func TestACommonExtensionIsFoundByItsReceiver(t *testing.T) {
	files := map[string]string{
		"App.kt":   "package app\nopen class Base\nclass User : Base()\nfun run(user: User) { user.toDto() }\n",
		"Alias.kt": "package app\ntypealias Person = User\n",
	}
	for i := range manyNamesakes {
		files[fmt.Sprintf("D%d.kt", i)] = fmt.Sprintf("package app\nclass D%d\nfun D%d.toDto() {}\n", i, i)
	}
	w := newTree(t, files)
	for _, step := range []struct{ receiver, target string }{{"User", "D99.kt"}, {"Other", ""}, {"Base", "D99.kt"}, {"Person", "D99.kt"}} {
		w.write("D99.kt", "package app\nclass Other\nfun "+step.receiver+".toDto() {}\n")
		if target := w.fileCalledBy("run"); target != step.target {
			t.Errorf("with an extension of %s, run calls into %q, want %q", step.receiver, target, step.target)
		}
	}
}

func TestACommonExtensionMethodIsFoundByItsFirstParameter(t *testing.T) {
	extension := func(holder, receiver string) string {
		return fmt.Sprintf("namespace App;\nclass %s {}\nstatic class %[1]sMaps { public static void ToDto(this %s it) {} }\n", holder, receiver)
	}
	files := map[string]string{
		"App.cs": "namespace App;\nclass Base {}\nclass User : Base {}\nclass Program { void Run(User user) { user.ToDto(); } }\n",
	}
	for i := range manyNamesakes {
		files[fmt.Sprintf("D%d.cs", i)] = extension(fmt.Sprint("D", i), fmt.Sprint("D", i))
	}
	w := newTree(t, files)
	for _, step := range []struct{ receiver, target string }{{"User", "D7.cs"}, {"D7", ""}, {"Base", "D7.cs"}} {
		w.write("D7.cs", extension("D7", step.receiver))
		if target := w.fileCalledBy("Run"); target != step.target {
			t.Errorf("with an extension of %s, Run calls into %q, want %q", step.receiver, target, step.target)
		}
	}
}

// The edit is to neither the user's file nor an impl's, and turns the impl to another Error.
func TestACommonImplIsFoundByItsType(t *testing.T) {
	files := map[string]string{
		"Cargo.toml":  "[package]\nname = \"app\"\n",
		"src/user.rs": "pub struct Error;\npub fn run(e: Error) { e.report() }\n",
	}
	modules := "mod user;\n"
	for i := range manyNamesakes {
		modules += fmt.Sprintf("mod error%d;\nmod report%[1]d;\n", i)
		files[fmt.Sprintf("src/error%d.rs", i)] = "pub struct Error;\n"
		files[fmt.Sprintf("src/report%d.rs", i)] = fmt.Sprintf("use crate::error%d::Error;\nimpl Error { pub fn report(&self) {} }\n", i)
	}
	files["src/lib.rs"] = modules
	w := newTree(t, files)
	for _, step := range []struct{ text, target string }{
		{"pub struct Error;\n\n", ""}, {"pub use crate::user::Error;\n", "src/report7.rs"}, {"pub struct Error;\n", ""},
	} {
		w.write("src/error7.rs", step.text)
		if target := w.fileCalledBy("run"); target != step.target {
			t.Errorf("after %q, run calls into %q, want %q", step.text, target, step.target)
		}
	}
}

// Each file has an overload for its own type. The caller is in one of them, and the edit gives the last by path another parameter.
func TestACommonOverloadIsFoundByItsFirstArgument(t *testing.T) {
	for name, c := range map[string]struct {
		path, overload, caller string
		others                 map[string]string
	}{
		"rust": {
			path: "src/dN.rs", overload: "use crate::*;\npub struct DN;\nimpl From<TYPE> for Error { fn from(_: TYPE) -> Self { Error } }\n",
			caller: "pub fn run(u: User) { Error::from(u); }\n",
			others: map[string]string{
				"Cargo.toml": "[package]\nname = \"app\"\n",
				"src/lib.rs": "pub struct Error;\npub struct User;\n" + numbered("mod dN;\n", manyNamesakes),
			},
		},
		"kotlin": {
			path: "DN.kt", overload: "package app\nclass DN\nfun show(it: TYPE) {}\n", caller: "fun run(u: User) { show(u) }\n",
			others: map[string]string{"User.kt": "package app\nclass User\n"},
		},
		"cpp": {
			path: "dN.cpp", overload: "#include \"user.hpp\"\nstruct DN {};\nvoid show(const TYPE& it) {}\n", caller: "void run(User u) { show(u); }\n",
			others: map[string]string{"user.hpp": "struct User {};\nvoid show(const User& it);\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := func(i int, parameter string) (path, text string) {
				fill := strings.NewReplacer("TYPE", parameter, "DN", fmt.Sprint("D", i), "dN", fmt.Sprint("d", i))
				return fill.Replace(c.path), fill.Replace(c.overload)
			}
			files := c.others
			for i := range manyNamesakes {
				path, text := file(i, fmt.Sprint("D", i))
				files[path] = text
			}
			callerPath, _ := file(5, "")
			files[callerPath] += c.caller
			w := newTree(t, files)
			for _, parameter := range []string{"User", "D99", "User"} {
				path, text := file(99, parameter)
				w.write(path, text)
				if target := w.fileCalledBy("run"); (target == path) != (parameter == "User") {
					t.Errorf("where %s takes a %s, run calls into %q", path, parameter, target)
				}
			}
		})
	}
}

func TestACallOfAVisitorWithManyOverloadsReachesTheirOverrides(t *testing.T) {
	s := newTree(t, map[string]string{
		"Nodes.java":   numbered("class DN {}\n", manyNamesakes),
		"Visitor.java": "interface Visitor {\n" + numbered("void visit(DN node);\n", manyNamesakes) + "}\n",
		"Printer.java": "abstract class Printer implements Visitor { public void visit(D7 node) {} }\n",
		"Walk.java":    "class Walk { void run(Visitor v, D7 node) { v.visit(node); } }\n",
	}).Snapshot()
	callers := answer(s.Incoming(t.Context(), find(s, "Printer.visit")[0]))
	if len(callers) != 1 || callers[0].From.Name != "run" {
		t.Errorf("the callers are %+v, want run", callers)
	}
}

// Nothing tells these apart, so the call of one file's own is also a guess at the others.
func TestACallOfACommonMethodMayMeanAnyOfItsOverloads(t *testing.T) {
	files := map[string]string{}
	for i := range manyNamesakes {
		files[fmt.Sprintf("D%d.swift", i)] = fmt.Sprintf("struct D%d {}\nextension Array where Element == D%[1]d { func total() {} }\n", i)
	}
	files["D5.swift"] += "func run(all: [D99]) { all.total() }\n"
	s := newTree(t, files).Snapshot()
	callers := answer(s.Incoming(t.Context(), find(s, "D99.swift::Array.total")[0]))
	if len(callers) != 1 || callers[0].From.Name != "run" {
		t.Errorf("the callers are %+v, want run", callers)
	}
}

// The one part that names another supertype comes after more parts than a lineage has room for.
func TestAClassOfManyPartsHasTheSupertypeOfEach(t *testing.T) {
	files := map[string]string{
		"lib/base.rb": "class Base\nend\n",
		"lib/log.rb":  "module Log\n  def note\n  end\nend\n",
		"lib/use.rb":  "def run\n  Shop.new.note\nend\n",
	}
	for i := range manyNamesakes {
		files[fmt.Sprintf("lib/part%d.rb", i)] = "class Shop < Base\nend\n"
	}
	w := newTree(t, files)
	for _, body := range []string{"include Log", ""} {
		w.write("lib/part99.rb", "class Shop < Base\n"+body+"\nend\n")
		s := w.ok(w.Refresh(t.Context(), nil))
		calls := slices.ContainsFunc(s.Outgoing(find(s, "run")[0]), func(e graph.Edge) bool { return e.To.Name == "note" && !e.Possible })
		if calls != (body != "") {
			t.Errorf("with %q in a part, run calls note: %v", body, calls)
		}
	}
}

func TestAnInterfaceWithACommonFirstMethodIsSatisfied(t *testing.T) {
	files := map[string]string{
		"go.mod":  "module app\n",
		"disk.go": "package app\ntype Disk struct{}\nfunc (Disk) Close() {}\nfunc (Disk) Load() {}\n",
	}
	source := func(method string) string {
		return "package store\ntype Store interface {\n\tClose()\n\t" + method + "()\n}\n"
	}
	for i := range manyNamesakes {
		files[fmt.Sprintf("p%d/store.go", i)] = source(fmt.Sprint("Get", i))
	}
	w := newTree(t, files)
	for _, method := range []string{"Get7", "Load", "Save"} {
		w.write("p7/store.go", source(method))
		s := w.ok(w.Refresh(t.Context(), nil))
		overrides := false
		for _, symbol := range find(s, "Disk.Close") {
			overrides = overrides || slices.ContainsFunc(s.Outgoing(symbol), func(e graph.Edge) bool { return e.To.File == "p7/store.go" })
		}
		if overrides != (method == "Load") {
			t.Errorf("where an interface has Close and %s, Disk.Close overrides: %v", method, overrides)
		}
	}
}
