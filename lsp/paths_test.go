package lsp

import (
	"testing"

	"go.lsp.dev/uri"
)

func TestWindowsURIs(t *testing.T) {
	for location, want := range map[string]string{
		"file:///c%3A/Users/a%20b/x.go": `C:\Users\a b\x.go`,
		"file:///C:/Users/a%20b/x.go":   `C:\Users\a b\x.go`,
		"file:///d:/100%25/%23%C3%A9":   `D:\100%\#é`,
		"file://host/share/x.go":        `\\host\share\x.go`,
		"untitled:Untitled-1":           "",
	} {
		parsed := uri.MustParse(location)
		got, ok := pathOn(uri.PlatformWindows, parsed)
		if got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", location, got, ok, want)
		}
		if back := uri.FileFor(uri.PlatformWindows, got); ok && back != parsed {
			t.Errorf("%s came back as %s", parsed, back)
		}
	}
}
