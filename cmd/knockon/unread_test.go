package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/knockon-lsp/knockon/tools"
)

// warnings returns those of any command that answers a question.
func (p *project) warnings(args ...string) string {
	p.Helper()
	return strings.Join(ask[tools.Notes](p, args...).Warnings, "\n")
}

func TestCallersWarnsOfAnyNameThatABrokenFileSpells(t *testing.T) {
	encoded := func(text string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	const größe, brokenUse = "def größe():\n    pass\n", "def ((:\n    'größe'\n"
	for title, c := range map[string]struct{ extension, name, declares, broken string }{
		"Han":           {"py", "計算", "def 計算():\n    pass\n", "def ((:\n    '計算'\n"},
		"dollar":        {"js", "$", "export function $() {}\n", "function (( { '$(1)'\n"},
		"dollar suffix": {"js", "items$", "export function items$() {}\n", "function (( { 'items$()'\n"},
		"question mark": {"rb", "valid?", "class A\n  def valid?\n  end\nend\n", "def ((\n  'a.valid? '\n"},
		"setter":        {"rb", "size=", "class A\n  def size=(n)\n  end\nend\n", "def ((\n  'a.size = 1'\n"},
		"operator":      {"rb", "<=>", "class A\n  def <=>(b)\n  end\nend\n", "def ((\n  'a <=> b'\n"},
		"C++ operator":  {"cpp", "operator+", "struct A { A operator+(A b) { return b; } };\n", "int ) { \"a + b\" (\n"},
		"PHP field":     {"php", "$total", "<?php class A { public $total; }\n", "<?php function (( { 'a->total'\n"},
		"constructor":   {"py", "__init__", "class Store:\n    def __init__(self):\n        pass\n", "def ((:\n    'Store()'\n"},
		"UTF-16":        {"py", "größe", größe, encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(brokenUse))},
		"no mark":       {"py", "größe", größe, encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(brokenUse))},
		"Latin-1":       {"py", "größe", größe, encoded(charmap.ISO8859_1.NewEncoder().String(brokenUse))},
		"too large":     {"py", "größe", größe, strings.Repeat("# padding\n", 600_000) + brokenUse},
	} {
		t.Run(title, func(t *testing.T) {
			p := repository(t, "-- a."+c.extension+" --\n"+c.declares+"-- unrelated."+c.extension+" --\n<?php ) ( ]\n")
			p.write("broken."+c.extension, c.broken)
			warnings := p.warnings("callers", c.name)
			p.contains(warnings, "broken."+c.extension)
			p.lacks(warnings, "unrelated")
		})
	}
}

const partlyRead = `
-- store.py --
def save():
    pass
-- cart.py --
from store import save
def checkout():
    save()
-- hides_save.py --
from store import save
def seen():
    save()
def ((:
    'save()'
-- hides_checkout.py --
def ((:
    'checkout() def only_here():'
-- hides_nothing.py --
from store import save
def all_seen():
    save(); save()
def ((:
    'saved'
`

func TestEveryAnswerAboutANameWarnsOfHiddenUses(t *testing.T) {
	p := repository(t, partlyRead)
	p.equal([]string{p.warnings("callers", "save")}, "syntax errors may hide a use of save in hides_save.py")
	p.equal([]string{p.warnings("dependents", "store.py")}, "syntax errors may hide a use of save in hides_save.py")
	for _, command := range []string{"blast-radius", "tests"} {
		p.contains(p.warnings(command, "--symbol", "save"), "may hide a use of checkout, save in hides_checkout.py, hides_save.py")
	}
	p.edit("store.py", "save", "keep")
	p.contains(p.warnings("callers", "save"), "these uses of it are left", "may hide a use of save in", "hides_save.py")
	p.contains(p.warnings("review"), "may hide a use of", "hides_save.py")
}

func TestAnUnknownNameMayBeInAFileThatWasNotRead(t *testing.T) {
	p := repository(t, partlyRead)
	p.write("bundle.js", strings.Repeat("function bundled(b){return c(b)+d(b)};", 2000))
	p.fails("hides_checkout.py", "callers", "only_here")
	p.fails("hides_checkout.py", "tests", "--symbol", "Cart.only_here")
	p.fails("bundle.js was skipped", "blast-radius", "--symbol", "bundled")
	p.lacks(p.exits(2, "callers", "nowhere").stderr, "hides_", "bundle.js")
}
