package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/tools"
)

// runsJustTheAffected really runs a project's tests. One of them calls a
// function that returns 41, and the others fail whenever they are run.
func runsJustTheAffected(p *project, file string) {
	p.contains(p.exits(0, "tests", "--run").stderr, "No test is affected")
	p.edit(file, "41", "40 + 1")
	p.exits(0, "tests", "--run")
	p.edit(file, "40 + 1", "40")
	o := p.exits(1, "tests", "--run")
	p.contains(o.stdout+o.stderr, "wrong answer")
}

func TestRunGoTests(t *testing.T) {
	runsJustTheAffected(repository(t, `
-- svc/go.mod --
module example.com/svc

go 1.22
-- svc/calc/calc.go --
package calc

func Answer() int { return 41 }
-- svc/calc/calc_test.go --
package calc

import "testing"

func TestAnswer(t *testing.T) {
	if Answer() != 41 {
		t.Fatal("wrong answer")
	}
}

func TestAnswerOfAnotherKind(t *testing.T) { t.Fatal("not affected") }
-- svc/other/other_test.go --
package other

import "testing"

func TestAnswer(t *testing.T) { t.Fatal("not affected") }
`), "svc/calc/calc.go")
}

func TestRunPytest(t *testing.T) {
	pytest := need(t, "pytest")
	p := repository(t, `
-- .gitignore --
__pycache__
.pytest_cache
-- pyproject.toml --
[tool.pytest.ini_options]
pythonpath = ["."]
-- calc.py --
def answer():
    return 41
-- tests/test_calc.py --
import pytest
from calc import answer

class TestCalc:
    @pytest.mark.parametrize("n", [41])
    def test_answer(self, n):
        assert answer() == n, "wrong answer"

    def test_answer_of_another_kind(self):
        assert False
`)
	runsJustTheAffected(p.with("PYTHONDONTWRITEBYTECODE=1", "PATH="+filepath.Dir(pytest)+string(os.PathListSeparator)+os.Getenv("PATH")), "calc.py")
}

func TestRunVitest(t *testing.T) {
	need(t, "npx")
	modules := os.Getenv("KNOCKON_TEST_NODE_MODULES")
	if modules == "" {
		t.Skip("KNOCKON_TEST_NODE_MODULES does not name a node_modules folder that holds vitest")
	}
	p := repository(t, `
-- .gitignore --
node_modules
-- package.json --
{"type": "module", "devDependencies": {"vitest": "*"}}
-- calc.ts --
export function answer() { return 41 }
-- calc.test.ts --
import { describe, expect, it } from "vitest"
import { answer } from "./calc"

describe("calc (v2)", () => {
  it("answers 40 + [one]?", () => expect(answer(), "wrong answer").toBe(41))
  it("answers another way", () => expect.fail("not affected"))
})
`)
	p.must(os.Symlink(modules, p.path("node_modules")))
	runsJustTheAffected(p.with("npm_config_offline=true"), "calc.ts")
}

func TestSelectionThatMayBeIncomplete(t *testing.T) {
	p := repository(t, shop)
	p.edit("README.md", "shop", "store")
	p.equal(ask[tools.AffectedTestsResult](p, "tests").Warnings)
	p.write("poetry.lock", "")
	p.write("pyproject.toml", "")
	p.write("tests/data/page.md", "")
	p.contains(strings.Join(ask[tools.AffectedTestsResult](p, "tests").Warnings, ""), "may be incomplete", "poetry.lock, pyproject.toml, tests/data/page.md")
}
