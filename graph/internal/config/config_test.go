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
		"base = 'main'\nexlude = []": `:2: unknown setting "exlude"`,
		"\n\nexclude = 'gen'":        ":3: wrong type",
		"\ninclude = ['a', '[']":     `:2: pattern "["`,
		"\nexclude = ['!keep']":      `:2: pattern "!keep"`,
		"base = main":                ":1: ",
	} {
		if _, err := Parse([]byte(settings)); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: got %v, want %s", settings, err, want)
		}
	}
}
