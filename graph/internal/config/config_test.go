package config

import (
	"strings"
	"testing"
)

func TestLeftOut(t *testing.T) {
	for _, c := range []struct{ settings, file, want string }{
		{"", "a/b.go", ""},
		{"", "vendor/x/b.go", "vendored"},
		{"", "web/node_modules/x/i.js", "vendored"},
		{"", "src/main/java/com/shop/vendor/V.java", ""},
		{"", "web/app.min.js", "minified"},
		{"", "dist/app.js", "built"},
		{"", "cmd/dist/build.go", ""},
		{`exclude = ["gen"]`, "a/gen/b.go", "excluded"},
		{`exclude = ["/gen/"]`, "a/gen/b.go", ""},
		{`exclude = ['a\gen']`, "a/gen/b.go", "excluded"},
		{"exclude = [\r\n\"*.pb.go\",\r\n]\r\n", "a/b.pb.go", "excluded"},
		{`include = ["./src"]`, "lib/b.go", "not included"},
		{`include = ["app/**"]`, "app/vendor/b.py", "vendored"},
		{`include = [".", "app/vendor"]`, "app/vendor/b.py", ""},
		{`include = [".", "app/vendor"]`, "b.py", ""},
	} {
		config, err := Parse([]byte(c.settings))
		if err != nil {
			t.Fatal(err)
		}
		if got := config.LeftOut(c.file, false); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%q, %s: got %q, want %q", c.settings, c.file, got, c.want)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for settings, want := range map[string]string{
		"base = 'main'\nexlude = []":                            `:2: unknown setting "exlude"`,
		"\n\nexclude = 'gen'":                                   ":3: wrong type",
		"\ninclude = ['a', '[']":                                `:2: pattern "["`,
		"\nexclude = ['!keep']":                                 `:2: pattern "!keep"`,
		"[[depends]]\nfiles = ['a']":                            ": [[depends]] number 1 needs",
		"[[run]]\nfiles = ['a']":                                ": [[run]] number 1 needs",
		"[[run]]\ncommand = 'make test'":                        ":2: wrong type",
		"[[run]]\nfiles = ['a']\ncommand = ['x', '-f={files}']": ": [[run]] number 1: {files} must be",
		"base = main":                                           ":1: ",
	} {
		if _, err := Parse([]byte(settings)); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: got %v, want %s", settings, err, want)
		}
	}
}

func TestRules(t *testing.T) {
	c, err := Parse([]byte(`
coverage = ["lcov.info", "out/cover.xml"]
entry_points = ["plugins/*.py"]
[[depends]]
files = ["db/schema.sql"]
tests = ["tests/db"]
[[depends]]
files = ["*.png"]
tests = []
[[run]]
files = ["e2e"]
command = ["make", "{files}"]
`))
	if err != nil {
		t.Fatal(err)
	}
	schema, schemaNamed := c.DependentTests("db/schema.sql")
	picture, pictureNamed := c.DependentTests("a/b.png")
	_, otherNamed := c.DependentTests("a/b.sql")
	for claim, holds := range map[string]bool{
		"the schema's tests":    schemaNamed && schema("tests/db/test_a.py") && !schema("tests/test_b.py"),
		"a picture has none":    pictureNamed && !picture("tests/db/test_a.py"),
		"other files are free":  !otherNamed,
		"entry points":          c.IsEntryPoint("plugins/a.py") && !c.IsEntryPoint("a.py"),
		"coverage":              strings.Join(c.CoverageGlobs(), " ") == "**/lcov.info out/cover.xml",
		"commands go by folder": c.RunFor("e2e/a.spec.ts") == 0 && c.RunFor("a.spec.ts") == -1,
	} {
		if !holds {
			t.Error(claim)
		}
	}
}
