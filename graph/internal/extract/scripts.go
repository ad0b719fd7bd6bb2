package extract

import (
	"path"
	"strings"
)

// MayBeScript reports whether only its first line can tell a file's language. It has no extension, and is not named
// as Makefile and LICENSE are.
func MayBeScript(file string) bool {
	name := path.Base(file)
	return !strings.Contains(name, ".") && (name[0] < 'A' || name[0] > 'Z') && !Wants(file)
}

// interpreters gives, for the program in a script's first line, the extension of its language.
var interpreters = map[string]string{
	"python": ".py", "pypy": ".py", "uv": ".py", "node": ".js", "nodejs": ".js", "zx": ".js", "bun": ".ts", "deno": ".ts", "tsx": ".ts",
	"ts-node": ".ts", "ruby": ".rb", "jruby": ".rb", "php": ".php", "swift": ".swift",
}

// ScriptKind returns the facts.Role.ReadAs of a text that starts as `#!/usr/bin/env -S python3.12 -u` does, or "".
func ScriptKind(text []byte) string {
	line, _, _ := strings.Cut(string(text), "\n")
	command, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		program := strings.TrimRight(path.Base(word), "0123456789.")
		if extension := interpreters[program]; extension != "" {
			return "script" + extension
		}
		if program != "env" && program != "npx" && word[0] != '-' && !strings.Contains(word, "=") {
			break
		}
	}
	return ""
}

// otherLanguages gives, by extension, the programming languages that knockon does not read.
var otherLanguages = map[string]string{
	".dart": "dart", ".ex": "elixir", ".exs": "elixir", ".erl": "erlang", ".hs": "haskell", ".ml": "ocaml", ".fs": "f#", ".vb": "visual basic",
	".clj": "clojure", ".cljs": "clojure", ".cljc": "clojure", ".groovy": "groovy", ".lua": "lua", ".pl": "perl", ".pm": "perl", ".r": "r",
	".jl": "julia", ".zig": "zig", ".nim": "nim", ".cr": "crystal", ".m": "objective-c or matlab", ".mm": "objective-c", ".cu": "cuda",
	".f": "fortran", ".f90": "fortran", ".pas": "pascal", ".s": "assembly", ".asm": "assembly", ".sh": "shell", ".bash": "shell",
	".zsh": "shell", ".ps1": "powershell", ".coffee": "coffeescript", ".elm": "elm", ".sol": "solidity", ".pyx": "cython", ".astro": "astro",
	".ipynb": "notebook", ".razor": "razor", ".cshtml": "razor", ".kts": "kotlin script", ".gleam": "gleam", ".tcl": "tcl", ".gd": "gdscript",
}

// OtherLanguage returns the name of a file's language if that is one which knockon does not read, or else "".
func OtherLanguage(file string) string {
	if Wants(file) {
		return ""
	}
	return otherLanguages[strings.ToLower(path.Ext(file))]
}
