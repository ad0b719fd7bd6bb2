package lsp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var shop = map[string]string{
	"go.mod": "module example.com/shop\n\ngo 1.22\n",
	"price/price.go": `package price

func Tax(net int) int {
	return net / 5
}

func Discount(net int) int {
	return net / 10
}
`,
	"cart.go": `package shop

import "example.com/shop/price"

func Total(net int) int {
	return net + price.Tax(net)
}

func Sale(net int) int {
	return net - price.Discount(net)
}

func Receipt() int {
	return Sale(1) + Total(1)
}
`,
	"cart_test.go": `package shop

import "testing"

func TestTotal(t *testing.T) {
	if Total(10) != 12 {
		t.Fatal("wrong total")
	}
}
`,
}

const (
	prices      = "price/price.go"
	discountGap = "test-gap price/price.go:7:5-13"
)

// changedShop has an unsaved change to Discount, which no test reaches.
func changedShop(t *testing.T, overrides ...object) *session {
	t.Parallel()
	s := newProject(t, shop).start(overrides...)
	s.open(prices)
	s.edit(prices, "/ 10", "/ 20")
	s.settle()
	return s
}

func (s *session) configure(settings object) {
	s.notify("workspace/didChangeConfiguration", object{"settings": object{"knockon": settings}})
}

func TestEditingLoop(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.open(prices)
	s.expect(s.lensLines(prices))
	s.awaitMessage("$/progress", `"end"`)

	s.edit(prices, "/ 10", "/ 20")
	s.awaitProblems(discountGap)
	s.awaitMessage("workspace/codeLens/refresh", "")
	s.expect(s.lensLines(prices), "7: modified · 1 caller · impacts 2 in 1 file · no tests")
	s.save(prices)

	s.open("cart_test.go")
	s.edit("cart_test.go", "func TestTotal", "func TestSale(t *testing.T) { Sale(1) }\n\nfunc TestTotal")
	s.save("cart_test.go")
	s.awaitProblems()
	s.expect(s.lensLines(prices), "7: modified · 1 caller · impacts 2 in 1 file · 1 test · run tests")

	s.edit(prices, "func Tax(net int) int {\n\treturn net / 5\n}\n\n", "")
	s.awaitProblems("api-break price/price.go:1:0-0", "broken-caller cart.go:6:20-23")
	s.notify("textDocument/didClose", object{"textDocument": s.document(prices)})
	s.awaitProblems()
}

func TestSignatureChangeBreaksCaller(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.open(prices)
	s.edit(prices, "Tax(net int)", "Tax(net, rate int)")
	s.awaitProblems("api-break price/price.go:3:5-8", "broken-caller cart.go:6:20-23")
	broken := s.diagnosticsOf("cart.go")[0]
	if broken.Source != "knockon" || broken.Severity != 1 || !strings.Contains(broken.Message, "Tax") {
		t.Errorf("got %+v", broken)
	}
	s.expect([]string{s.place(broken.RelatedInformation[0].Location)}, "price/price.go:3:5-8")
}

func TestHalfTypedTextOnlyMovesThings(t *testing.T) {
	s := changedShop(t)
	s.edit(prices, "func Tax", "func Round(\n\nfunc Tax")
	s.edit(prices, "net / 20", "net / (")
	s.expect(s.lensLines(prices), "9: modified · 1 caller · impacts 2 in 1 file · no tests")
	s.expect(s.problems(), "test-gap price/price.go:9:5-13")
	s.expect(s.places(ask[[]location](s, "textDocument/references", s.at(prices, "Discount"))), "cart.go:10:20-28")
}

func TestUnsavedTextStaysInItsServer(t *testing.T) {
	s := changedShop(t)
	review := func() string {
		cli := exec.Command(binary, "-C", s.root, "review", "--json")
		cli.Env = append(os.Environ(), "KNOCKON_CACHE_DIR="+s.cache)
		output, err := cli.Output()
		s.check(err)
		return string(output)
	}
	if output := review(); strings.Contains(output, "Discount") {
		t.Errorf("unsaved text reached the command line: %s", output)
	}
	s.save(prices)
	s.settle()
	if output := review(); !strings.Contains(output, "Discount") {
		t.Errorf("saved text did not: %s", output)
	}
}

func TestOutsideChangesAreNoticed(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.settle()
	s.write(prices, strings.Replace(shop[prices], "/ 10", "/ 20", 1))
	s.awaitProblems(discountGap)
	s.commit()
	s.awaitProblems()

	s.git("checkout", "-b", "topic")
	s.write("extra/extra.go", "package extra\n\nfunc Extra() {}\n")
	s.commit()
	s.awaitProblems("test-gap extra/extra.go:3:5-10")
	s.git("checkout", "main")
	s.awaitProblems()
}

func TestSetBase(t *testing.T) {
	s := changedShop(t)
	s.save(prices)
	s.commit()
	s.awaitProblems()
	execute[object](s, "knockon.setBase", object{"base": "HEAD~1"})
	s.expect(s.problems(), discountGap)

	if failure := execute[struct{ Error string }](s, "knockon.setBase", "nowhere"); !strings.Contains(failure.Error, "nowhere") {
		t.Errorf("got %+v", failure)
	}
	s.expect(s.problems(), discountGap)
	execute[object](s, "knockon.setBase")
	s.expect(s.problems())
}

func TestSettings(t *testing.T) {
	s := changedShop(t, object{"initializationOptions": object{"lenses": "all", "severity": object{"testGap": "hint"}}})
	s.expect(s.lensLines(prices),
		"3: 1 caller · impacts 2 in 1 file · 1 test · run tests",
		"7: modified · 1 caller · impacts 2 in 1 file · no tests")
	if got := s.diagnosticsOf(prices)[0].Severity; got != 4 {
		t.Errorf("severity %d", got)
	}
	s.configure(object{"lenses": "sometimes"})
	s.awaitMessage("window/showMessage", "changed, all or off")
	s.configure(object{"lenses": "off", "severity": object{"testGap": "off"}})
	s.expect(s.lensLines(prices))
	s.expect(s.problems())
}

func TestIgnoreComment(t *testing.T) {
	s := changedShop(t)
	const declaration = "func Discount(net int) int {"
	for text, silenced := range map[string]bool{
		declaration + " // knockon:ignore":                          true,
		"// knockon:ignore test-gap\n// It is old.\n" + declaration: true,
		"// knockon:ignore broken-caller\n" + declaration:           false,
		"var a = 1 // knockon:ignore\n" + declaration:               false,
		declaration + ` _ = "knockon:ignore"`:                       false,
	} {
		s.edit(prices, declaration, text)
		s.settle()
		if got := s.problems(); (len(got) == 0) != silenced {
			t.Errorf("%q: got %q", text, got)
		}
		s.edit(prices, text, declaration)
	}
}

func TestMarks(t *testing.T) {
	s := changedShop(t)
	radius := execute[struct {
		Files []string `json:"impacted_files"`
	}](s, "knockon.blastRadius", object{})
	s.expect(radius.Files, "cart.go")
	s.expect(s.problems(), "blast-radius cart.go:10:20-28", "blast-radius cart.go:14:8-12", discountGap)
	var path []string
	for _, step := range s.diagnosticsOf("cart.go")[1].RelatedInformation {
		path = append(path, s.place(step.Location)+" "+step.Message)
	}
	s.expect(path, "cart.go:10:20-28 Sale uses Discount", "price/price.go:7:5-13 Discount changed")

	s.open("cart.go")
	s.edit("cart.go", "func Total", "\nfunc Total")
	s.awaitProblems("blast-radius cart.go:11:20-28", "blast-radius cart.go:15:8-12", discountGap)

	execute[object](s, "knockon.clearDiagnostics")
	execute[object](s, "knockon.blastRadius", object{"diagnostics": false})
	s.expect(s.problems(), discountGap)
	execute[object](s, "knockon.testGaps", object{"symbols": []string{"Tax"}})
	s.expect(s.problems(), "test-gap cart.go:14:5-12", discountGap)
}

func TestEachLensLeadsToItsList(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.open(prices)
	s.edit(prices, "/ 5", "/ 4")
	lists := map[string][]string{
		"modified":            {"price/price.go:3:5-8"},
		"1 caller":            {"cart.go:6:20-23"},
		"impacts 2 in 1 file": {"cart.go:6:20-23", "cart.go:14:18-23"},
		"1 test":              {"cart_test.go:5:5-14"},
		"run tests":           {"cart_test.go:5:5-14"},
	}
	lenses := s.lenses(prices)
	if len(lenses) != len(lists) {
		t.Fatalf("got %+v", lenses)
	}
	for _, l := range lenses {
		list := execute[struct{ Entries []location }](s, "knockon.list", l.Command.Arguments...)
		s.expect(s.places(list.Entries), lists[l.Command.Title]...)
	}
}

func TestCodeActionsNeedNoPlugin(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start(object{"capabilities": object{}})
	s.open(prices)
	act := func(title string) {
		t.Helper()
		cursor := s.find(prices, "net / ", 0)
		params := object{"textDocument": s.document(prices), "range": object{"start": cursor, "end": cursor}, "context": object{"diagnostics": []any{}}}
		actions := ask[[]struct{ Command command }](s, "textDocument/codeAction", params)
		i := slices.IndexFunc(actions, func(action struct{ Command command }) bool { return action.Command.Title == title })
		if i < 0 {
			t.Fatalf("no %q in %+v", title, actions)
		}
		ask[object](s, "workspace/executeCommand", actions[i].Command)
	}
	report := func(containing string) (path string) {
		t.Helper()
		if !eventually(func() bool {
			return slices.ContainsFunc(s.shownDocuments(), func(shown string) bool {
				path = shown
				content, _ := os.ReadFile(shown)
				return strings.Contains(string(content), containing)
			})
		}) {
			t.Fatalf("no report with %q", containing)
		}
		return path
	}

	act("Show callers of Tax")
	s.awaitMessage("window/showDocument", "cart.go")
	act("Show what Tax impacts")
	path := report("cart.go:6: Total: uses Tax\ncart.go:14: Receipt: uses Total\n")
	act("Run tests that reach Tax")
	s.awaitMessage("window/showMessage", "1 test passed")
	s.edit(prices, "/ 5", "/ 2")
	s.save(prices)
	act("Run tests that reach Tax")
	report("wrong total")

	s.check(s.call("shutdown", nil, nil))
	if _, err := os.Stat(filepath.Dir(path)); !os.IsNotExist(err) {
		t.Errorf("the report outlived the server: %v", err)
	}
}

// Editors that save as the user types put half-typed text on disk.
func TestSavedHalfTypedTextBreaksNoCallers(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.open(prices)
	for _, half := range []string{"func Round(\n\n", "var s = `\n", "func Round() { if {\n"} {
		s.edit(prices, "func Tax", half+"func Tax")
		s.save(prices)
		s.settle()
		if broken := s.diagnosticsOf("cart.go"); len(broken) > 0 {
			t.Errorf("%q: %+v", half, broken)
		}
		s.edit(prices, half, "")
	}
}
