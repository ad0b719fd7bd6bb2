package runner

import (
	"strings"
	"testing"
)

func TestGlobs(t *testing.T) {
	for _, c := range []struct{ dir, patterns, matched, others string }{
		{".", "**/?(*.)+(spec|test).[jt]s?(x)", "a.test.js test.ts x/y/a.b.spec.tsx", "atest.js a.test.json"},
		{"web", "src/**/*.{test,spec}.?(c|m)js", "web/src/a.test.js web/src/b/a.spec.mjs", "src/a.test.js web/lib/a.test.js"},
		{".", "tests !tests/slow", "tests/a.py tests/b/a.py", "tests/slow/a.py tests2/a.py"},
		{"a.b/c", "../d/*.js", "a.b/d/x.js", "aXb/d/x.js a.b/d/e/x.js"},
		{"web", "./", "web/a.js", "website/a.js"},
		{".", "prüf/[!_]*.py", "prüf/a.py", "prüf/_a.py"},
		{".", "{a,b", "", "a b {a,b"},
	} {
		globs := NewGlobs(c.dir, strings.Fields(c.patterns)...)
		for files, want := range map[string]bool{c.matched: true, c.others: false} {
			for file := range strings.FieldsSeq(files) {
				if globs.Match(file) != want {
					t.Errorf("%s in %s matches %s: %v", c.patterns, c.dir, file, !want)
				}
			}
		}
	}
}
