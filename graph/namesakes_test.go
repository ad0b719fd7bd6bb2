package graph_test

import (
	"fmt"
	"slices"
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
	for _, step := range []struct{ receiver, target string }{{"User", "D7.kt"}, {"Other", ""}, {"Base", "D7.kt"}, {"Person", "D7.kt"}} {
		w.write("D7.kt", "package app\nclass Other\nfun "+step.receiver+".toDto() {}\n")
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
