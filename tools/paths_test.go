package tools

import (
	"slices"
	"testing"
)

func TestMeaningsOfAPath(t *testing.T) {
	for _, c := range []struct {
		root, dir, input string
		want             string // The likeliest meaning; "" is outside the root.
	}{
		{"C:/Work/my app", "", `C:\Work\my app\src\a.ts`, "src/a.ts"},
		{"C:/Work/my app", "", `c:\work\MY APP\src\a.ts`, "src/a.ts"},
		{"C:/Work/my app", "", "file:///c%3A/Work/my%20app/src/a%23.ts", "src/a#.ts"},
		{"C:/Work/my app", "", "file:///C:/Work/my app/src/a.ts", "src/a.ts"},
		{"C:/Work/my app", "", `.\src\a.ts`, "src/a.ts"},
		{"C:/Work/my app", "src", `..\b.ts`, "b.ts"},
		{"C:/Work/my app", "", `..\b.ts`, ""},
		{"C:/Work/my app", "", `D:\Work\my app\a.ts`, ""},
		{"C:/Work/my app", "", `C:\Work\my apple\a.ts`, ""},
		{"//host/share/app", "", `\\HOST\share\app\a.ts`, "a.ts"},
		{"//host/share/app", "", "file://host/share/app/a.ts", "a.ts"},
		{"/app", "", "/app/a.py", "a.py"},
		{"/app", "", "/src/a.py", "src/a.py"},
		{"/app", "", "file:///App/a.py", ""},
		{"/app", "", "file:///app/../etc/a.py", ""},
		{"/app", "", "100%25.py", "100%25.py"},
		{"/app", "src", "a.py", "src/a.py"},
	} {
		p := place{root: c.root, dir: c.dir, rel: func(string) (string, bool) { return "", false }}
		if got := append(p.meanings(c.input), ""); got[0] != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.input, c.root, got, c.want)
		}
	}
	if got := (place{root: "/app"}).meanings("/app/a.py"); !slices.Equal(got, []string{"a.py", "app/a.py"}) {
		t.Errorf("a path that may be absolute or from the root has the meanings %q", got)
	}
}
