package knockon_test

import (
	"go/scanner"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers says what each package may import of this module, beside internal/parallel, internal/lazy, .hashmap, .limits and .xmltext.
// Names that start with a dot are under graph/internal. The first pattern that matches a package applies, and one that none matches is an error.
var layers = []struct{ pattern, mayImport string }{
	{"cmd/*", "lsp tools tools/* graph .syntax"},
	{"lsp", "tools tools/report tools/testrun tools/mutate graph internal/stdio"},
	{"tools/mutate", "tools tools/testrun graph internal/sandbox"},
	{"tools/testrun", "tools graph internal/sandbox"},
	{"tools/mcp", "tools tools/report graph internal/stdio"},
	{"tools/*", "tools graph"},
	{"tools", "graph"},
	{"graph", ".scan .watch .baseline .evidence .evidence/load .evidence/record .query/* .config .dependency .repo .store .extract .index .index/stored .model .runner .runner/all .runner/rollcall .mutant internal/sandbox"},
	{".mutant", ".lang .syntax"},
	{".query/mutation", ".mutant .query/selection .query/navigate .evidence .lang .model"},
	{".watch", ".scan .config .repo"},
	{".baseline", ".scan .query/changes .evidence .repo .store .extract .index .index/stored .model"},
	{".scan", ".link .dependency .mention .config .repo .store .extract .facts .index .index/* .runner .runner/all"},
	{".evidence/record", ".evidence .evidence/* .query/selection .runner .store .extract .model"},
	{".evidence/load", ".evidence .evidence/* .query/selection .scan .repo .extract"},
	{".evidence", ".evidence/coverage .evidence/recording .query/reach .query/walk .index .link .facts .model"},
	{".evidence/*", ""},
	{".query/guards", ".query/navigate .wiring .index .facts .model"},
	{".query/changes", ".query/api .query/guards .query/navigate .query/walk .wiring .index .index/build .extract .check .link .resolve .lang .facts .model"},
	{".query/api", ".check .resolve .lang .facts"},
	{".query/selection", ".cycles .filter .words .query/reach .query/navigate .query/walk .evidence .evidence/recording .scan .index .extract .dependency .link .lang .facts .model"},
	{".query/gaps", ".query/reach .evidence .scan .index .model"},
	{".query/testplan", ".query/navigate .runner .runner/all .runner/rollcall .scan .index .link .facts .model"},
	{".query/warnings", ".query/impact .scan .mention .config .extract .index .facts .model"},
	{".query/search", ".words .index .facts .model"},
	{".query/*", ".filter .query/dispatch .query/walk .wiring .index .link .facts .model"},
	{".index/build", ".index .index/stored .framework .wiring .extract .link .resolve"},
	{".index", ".index/stored .link .facts .model"},
	{".index/stored", ".wiring .extract .link .resolve .lang .facts .model .wire"},
	{".extract", ".framework .framework/all .lang/all .lang .facts .syntax"},
	{".framework/*", ".framework .framework/* .wiring .link .lang .lang/graphql .lang/translations .facts"},
	{".framework", ".wiring .link .resolve .lang .facts"},
	{".wiring", ".link .facts .wire"},
	{".dependency", ".cycles"},
	{".check", ".link .resolve .filter .lang .facts"},
	{".link", ".resolve .filter .lang .facts"},
	{".resolve", ".filter .lang .facts"},
	{".lang/all", ".lang .lang/* .convention/*"},
	{".convention/*", ".lang .lang/* .facts .syntax"},
	{".lang/*", ".lang .lang/jvm .lang/translations .facts .syntax"},
	{".lang", ".facts .syntax"},
	{".runner/all", ".runner .runner/* .config .facts internal/sandbox"},
	{".runner/gotest", ".runner .runner/gotest/probe"},
	{".runner/gotest/probe", ""},
	{".runner/*", ".runner .runner/node .runner/python .runner/jvm .runner/ruby .lang .syntax internal/sandbox"},
	{".runner", ".repo internal/sandbox"},
	{".facts", ".wire"},
	{".store", ".repo .wire .facts .mention"},
	{".*", ""},
	{"internal/*", ""},
	{"github.com/knockon-lsp/knockon", ""},
}

func TestImportsRunOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/knockon-lsp/knockon/"
	short := strings.NewReplacer(module+"graph/internal/", ".", module, "").Replace
	matches := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name := short(paths[0])
		layer := slices.IndexFunc(layers, func(l struct{ pattern, mayImport string }) bool { return matches(l.pattern, name) })
		if layer < 0 {
			if !strings.Contains(name, "node_modules") {
				t.Errorf("%s has no layer", name)
			}
			continue
		}
		allowed := strings.Fields(layers[layer].mayImport + " internal/parallel internal/lazy .hashmap .limits .xmltext")
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && !slices.ContainsFunc(allowed, func(p string) bool { return matches(p, short(imported)) }) {
				t.Errorf("%s imports %s", name, short(imported))
			}
		}
	}
}

// What a runner or a framework makes of a file belongs in graph/internal/convention. A comment may name one as an example.
func TestLanguagesNameNoTools(t *testing.T) {
	tool := regexp.MustCompile(`(?i)pytest|conftest|TestCase|django|jest|vitest|mocha|playwright|webpack|nuxt|junit|testng|spring|quarkus|mockito`)
	for _, language := range []string{"python", "typescript", "jvm"} {
		files, _ := filepath.Glob("graph/internal/lang/" + language + "/*")
		if len(files) == 0 {
			t.Errorf("%s has no files", language)
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var tokens scanner.Scanner
			tokens.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
			for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
				if name := tool.FindString(text); name != "" {
					t.Errorf("%s names %s", file, name)
				}
			}
		}
	}
}
