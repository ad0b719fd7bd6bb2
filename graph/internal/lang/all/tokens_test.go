package all_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/all"
)

var (
	tokensPerLanguage = flag.Int("tokens", 300, "how many tokens of each language to edit")
	sampleFiles       = flag.String("samples", "", "a file that lists source files to use instead of the cases")
)

type sample struct{ path, text string }

func languageOf(path string) *lang.Language {
	i := slices.IndexFunc(all.Languages, func(l *lang.Language) bool { return l.Reads != nil && l.Reads(path) })
	if i < 0 {
		i = slices.IndexFunc(all.Languages, func(l *lang.Language) bool { return slices.Contains(l.Extensions, filepath.Ext(path)) })
	}
	if i < 0 {
		return nil
	}
	return all.Languages[i]
}

// eachLanguage runs a test on the source files of the cases, language by language.
func eachLanguage(t *testing.T, test func(*testing.T, []sample)) {
	var files []sample
	archives, _ := filepath.Glob("../../../testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			files = append(files, sample{f.Name, string(f.Data)})
		}
	}
	if *sampleFiles != "" {
		files = nil
		for name := range strings.FieldsSeq(read(t, *sampleFiles)) {
			files = append(files, sample{name, read(t, name)})
		}
	}
	for _, l := range all.Languages {
		if l.Template {
			continue // Every byte of a template counts, its layout too.
		}
		t.Run(l.Name, func(t *testing.T) {
			own := slices.DeleteFunc(slices.Clone(files), func(s sample) bool {
				return languageOf(s.path) != l || s.text == ""
			})
			if len(own) > 0 {
				test(t, own)
			} else if *sampleFiles == "" {
				t.Fatal("no case has a file in this language")
			}
		})
	}
}

func read(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(string(data), "\uFEFF")
}

// stored returns the outline of a file, as it comes back from the store.
func stored(t *testing.T, path, text string) *facts.File {
	f, err := languageOf(path).Extract(facts.NewBuilder(path, text, facts.Role{}), text)
	if err != nil && languageOf(path).Data { // It is refused, and that is seen too.
		return facts.Empty(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	outline, _ := f.Encode()
	f, err = facts.DecodeOutline(path, outline, nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// fingerprint returns all by which a change is seen: each symbol's qualified name and hash, and the imports. They are sorted,
// so that a line number or an order plays no part.
func fingerprint(t *testing.T, path, text string) []string {
	f := stored(t, path, text)
	var lines []string
	for id, d := range f.Decls {
		if d.Visible() {
			lines = append(lines, fmt.Sprintf("%s %x", qualifiedName(f, id), d.Hash))
		}
	}
	for _, i := range f.Imports {
		lines = append(lines, fmt.Sprintf("import %s %x", i.Name, i.Hash))
	}
	slices.Sort(lines)
	return lines
}

func qualifiedName(f *facts.File, id int) string {
	name := ""
	for ; id != 0; id = int(f.Decls[id].Parent) {
		if d := f.Decls[id]; d.Name != "" && d.Kind != facts.Namespace {
			name = strings.TrimSuffix(d.Name+"."+name, ".")
		}
	}
	return name
}

// The tests find tokens with patterns of their own, which share nothing with the grammars or the layouts.
const (
	slashComments = `//.*|/\*(?s:.*?)\*/`
	quoted        = `"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`"
)

func lexer(comments, texts string) *regexp.Regexp {
	return regexp.MustCompile(`(` + comments + `)|(` + texts + `)|([\pL\w]+)|[^\s\\]`)
}

var (
	slashLexer = lexer(slashComments, quoted)
	lexers     = map[string]*regexp.Regexp{
		"python":    lexer(`#.*|(?m:^\s*r?"""(?s:.*?)""")`, `'''(?s:.*?)'''|`+quoted), // a docstring is a comment
		"ruby":      lexer(`#.*`, quoted),
		"graphql":   lexer(`#.*|,`, quoted), // a comma is white space
		"db-schema": lexer(`#.*`, quoted),
		"rust":      lexer(slashComments, `"(?:\\(?s:.)|[^"\\])*"|'(?:\\.|[^'\\])'`),
		"php":       lexer(slashComments+`|# .*`, quoted),
		"vue":       lexer(slashComments+`|<!--(?s:.*?)-->`, quoted),
		"svelte":    lexer(slashComments+`|<!--(?s:.*?)-->`, quoted),
	}
	needsSemicolons = lang.Words("java c cpp csharp php rust")
	// endOfList matches what follows a comma that may be optional.
	endOfList = regexp.MustCompile(`^\s*(?:[)\]}>;]|->|//|/\*|#|$)|^[ \t\r]*\n`)
)

type token struct {
	sample
	start, end                  int
	isComment, isString, isWord bool
}

func lex(s sample) []token {
	pattern := lexers[languageOf(s.path).Name]
	if pattern == nil {
		pattern = slashLexer
	}
	var tokens []token
	for _, m := range pattern.FindAllStringSubmatchIndex(s.text, -1) {
		start := m[1] - len(strings.TrimLeft(s.text[m[0]:m[1]], " \t\r\n")) // a docstring's pattern takes in its indentation
		tokens = append(tokens, token{s, start, m[1], m[2] >= 0, m[4] >= 0, m[6] >= 0})
	}
	return tokens
}

// replacements returns what a token can become for the program to be another one, or none at all.
func (k token) replacements() []string {
	switch text := k.text[k.start:k.end]; {
	case k.isComment, text == ";" && !needsSemicolons[languageOf(k.path).Name], text == "," && endOfList.MatchString(k.text[k.end:]):
		return nil
	case k.isString:
		quote := 1
		if len(text) >= 6 && text[0] == text[1] && text[0] == text[2] {
			quote = 3
		}
		return []string{"", text[:quote] + "q" + text[quote:]}
	case k.isWord:
		return []string{"", text + "7"}
	case text == "~":
		return []string{""}
	}
	return []string{"", "~"}
}

func (k token) line() string {
	rest, _, _ := strings.Cut(k.text[k.end:], "\n")
	return k.text[strings.LastIndexByte(k.text[:k.start], '\n')+1:k.start] + "«" + k.text[k.start:k.end] + "»" + rest
}

func TestEveryTokenIsSeen(t *testing.T) {
	eachLanguage(t, func(t *testing.T, samples []sample) {
		var tokens []token
		before := map[sample][]string{}
		for _, s := range samples {
			tokens = append(tokens, lex(s)...)
			before[s] = fingerprint(t, s.path, s.text)
		}
		random := rand.New(rand.NewPCG(1, 2))
		random.Shuffle(len(tokens), func(i, j int) { tokens[i], tokens[j] = tokens[j], tokens[i] })
		edits := 0
		for _, k := range tokens[:min(len(tokens), *tokensPerLanguage)] {
			for _, with := range k.replacements() {
				edits++
				if slices.Equal(before[k.sample], fingerprint(t, k.path, k.text[:k.start]+with+k.text[k.end:])) {
					t.Errorf("%s: unseen when replaced by %q: %s", k.path, with, k.line())
				}
			}
		}
		t.Logf("%d edits", edits)
	})
}

// reformat doubles the indentation, and at random widens spaces and adds blank lines and comments.
func reformat(s sample, random *rand.Rand) string {
	comment := map[string]string{"python": "# note", "ruby": "# note", "graphql": "# note", "db-schema": "# note", "vue": "", "svelte": ""}
	note, ok := comment[languageOf(s.path).Name]
	if !ok {
		note = "// note"
	}
	if strings.Contains(s.text, "</") || strings.Contains(s.text, "// Output:") { // it could land in markup, or in expected output
		note = ""
	}
	var out strings.Builder
	at := 0
	for _, k := range lex(s) {
		gap := s.text[at:k.start]
		line := strings.LastIndexByte(gap, '\n') + 1
		switch {
		case strings.Contains(gap, `\`) || at == 0:
		case line > 0:
			gap = gap[:line] + []string{"", "\n", gap[line:] + gap[line:] + note + "\n"}[random.IntN(3)] + gap[line:] + gap[line:]
		case gap == " " && strings.Contains(",=", s.text[at-1:at]) && random.IntN(2) == 0:
			gap = "  "
		}
		out.WriteString(gap + s.text[k.start:k.end])
		at = k.end
	}
	return strings.ReplaceAll(out.String()+s.text[at:], "\n", "\r\n")
}

func TestReformattingIsNoChange(t *testing.T) {
	eachLanguage(t, func(t *testing.T, samples []sample) {
		random := rand.New(rand.NewPCG(3, 4))
		for _, s := range samples {
			expectSame(t, s, reformat(s, random))
		}
	})
}

// importLine matches an import that has a line to itself.
var importLine = regexp.MustCompile(`^(?:(?:import|from|use|using|require|require_relative|#include) [^(\\]*[^(\\{,\s]|\t"[\w./-]+")\s*$`)

func TestReorderedImportsAreNoChange(t *testing.T) {
	eachLanguage(t, func(t *testing.T, samples []sample) {
		for _, s := range samples {
			lines := slices.Collect(strings.Lines(s.text))
			for i := 1; i < len(lines); i++ {
				if importLine.MatchString(lines[i-1]) && importLine.MatchString(lines[i]) {
					lines[i-1], lines[i] = lines[i], lines[i-1]
				}
			}
			expectSame(t, s, strings.Join(lines, ""))
		}
	})
}

func expectSame(t *testing.T, s sample, text string) {
	t.Helper()
	if changed := differences(t, s.path, s.text, text); changed != nil {
		t.Errorf("%s: these changed: %q", s.path, changed)
	}
}

// differences returns the sorted names of the symbols and imports that two versions do not have alike. The file's is "".
func differences(t *testing.T, path, before, after string) []string {
	old, now := fingerprint(t, path, before), fingerprint(t, path, after)
	var names []string
	for _, line := range slices.Concat(old, now) {
		if !slices.Contains(old, line) || !slices.Contains(now, line) {
			names = append(names, line[:strings.LastIndexByte(line, ' ')])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
