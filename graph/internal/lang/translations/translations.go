// Package translations reads the files that hold an application's texts, in JSON or YAML. Each key is a variable, inside
// that of its group: the id of `{"cart": {"empty": "…"}}` is en.json::cart.empty.
package translations

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Language is the files of translations in JSON and YAML.
var Language = New(read, ".json", ".yml", ".yaml")

// New returns a language of translations, for the files with some extensions that have a Place.
func New(read lang.DataReader, extensions ...string) *lang.Language {
	reads := func(file string) bool {
		for _, extension := range extensions {
			if strings.HasSuffix(file, extension) {
				return PlaceOf(file).Locale != ""
			}
		}
		return false
	}
	l := lang.DataLanguage("translations", nil, reads, func(b *facts.Builder, text string) ([]facts.Token, error) {
		b.Share(PlaceOf(b.Path()).Pattern)
		return read(b, text)
	})
	l.LookedUp = true
	return l
}

// A Place is what its path says of a file of translations, such as locales/pt-BR/shop/cart.json.
type Place struct {
	Locale    string // pt-BR
	Namespace string // shop/cart; it is "" for locales/pt-BR.json
	Pattern   string // what the path has in common with those of the other locales: locales/*/shop/cart.json
}

var (
	folders = []string{"locale", "locales", "i18n", "lang", "translations", "messages"}
	locale  = lazy.Regexp(`^[a-z]{2}(?:[-_][A-Za-z0-9]{2,4}){0,2}$`)
)

// belowFolder returns the part of a path after its first folder of translations, or "" if it has none.
func belowFolder(file string) string {
	for {
		folder, rest, isFolder := strings.Cut(file, "/")
		if !isFolder || slices.Contains(folders, folder) {
			return rest
		}
		file = rest
	}
}

// PlaceOf returns the zero Place for a file that holds no translations. The locale is a folder, or the end of the file's name,
// as in devise.en.yml.
func PlaceOf(file string) Place {
	below := belowFolder(file)
	if below == "" {
		return Place{}
	}
	top, inside := strings.TrimSuffix(file, below), strings.TrimSuffix(below, path.Ext(file))
	if start := strings.LastIndexAny(inside, "./") + 1; isLocale(inside[start:]) {
		return Place{Locale: inside[start:], Pattern: top + inside[:start] + facts.Hole + path.Ext(file)}
	}
	for start := 0; strings.Contains(inside[start:], "/"); {
		name, rest, _ := strings.Cut(inside[start:], "/")
		if isLocale(name) {
			return Place{Locale: name, Namespace: rest, Pattern: top + inside[:start] + facts.Hole + "/" + rest + path.Ext(file)}
		}
		start += len(name) + 1
	}
	return Place{}
}

func isLocale(name string) bool {
	if !locale().MatchString(name) {
		return false
	}
	_, err := language.ParseBase(name[:2])
	return err == nil
}

// Declare declares a key. A text's value is its hash, so that a renamed key is recognised. A group has "".
func Declare(b *facts.Builder, group facts.DeclID, key facts.Token, end int, value string) facts.DeclID {
	id := lang.DeclareData(b, group, facts.Variable, key, lang.Between(int(key.Start), end))
	b.Fold(id, facts.Digest(value))
	return id
}

func read(b *facts.Builder, text string) ([]facts.Token, error) {
	if path.Ext(b.Path()) != ".json" {
		return nil, readYAML(b, text)
	}
	root, err := hujson.Parse([]byte(text))
	if err == nil {
		declareMembers(b, 0, root)
	}
	return nil, err
}

func declareMembers(b *facts.Builder, group facts.DeclID, value hujson.Value) {
	object, isGroup := value.Value.(*hujson.Object)
	if !isGroup {
		value = value.Clone()
		value.Minimize()
		b.Fold(group, facts.Digest(value.String()))
		return
	}
	for _, member := range object.Members {
		key := facts.Token{Text: member.Name.Value.(hujson.Literal).String(), Start: int32(member.Name.StartOffset + 1), End: int32(member.Name.EndOffset - 1)}
		declareMembers(b, Declare(b, group, key, member.Value.EndOffset, ""), member.Value)
	}
}

// readYAML leaves out the locale, if that is the key of the whole file.
func readYAML(b *facts.Builder, text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return err
	}
	root := document.Content[0]
	if len(root.Content) == 2 && root.Kind == yaml.MappingNode && isLocale(root.Content[0].Value) {
		root = root.Content[1]
	}
	y := yamlReader{Builder: b, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		y.lineStarts = append(y.lineStarts, y.lineStarts[len(y.lineStarts)-1]+len(line))
	}
	return y.declare(0, root)
}

type yamlReader struct {
	*facts.Builder
	lineStarts []int
	nodes      int // that have been read, those behind an alias each time
}

// maxNodes bounds a file whose aliases repeat one another without end.
const maxNodes = 500_000

func (y *yamlReader) declare(group facts.DeclID, value *yaml.Node) error {
	if y.nodes++; y.nodes > maxNodes || y.Decl(group).Parent > 0 && y.depth(group) > maxDepth {
		return fmt.Errorf("its aliases give more than %d keys, or %d levels", maxNodes, maxDepth)
	}
	switch value.Kind {
	case yaml.AliasNode:
		return y.declare(group, value.Alias)
	case yaml.ScalarNode:
		y.Fold(group, facts.Digest(value.Value))
		return nil
	case yaml.SequenceNode:
		list, err := yaml.Marshal(value)
		y.Fold(group, facts.Digest(string(list)))
		return err
	}
	for i := 0; i+1 < len(value.Content); i += 2 {
		key, inner := value.Content[i], group
		if key.Value != "<<" {
			start := y.startOf(key.Line) + key.Column - 1
			inner = Declare(y.Builder, group, facts.Token{Text: key.Value, Start: int32(start), End: int32(start + len(key.Value))}, y.endOf(value.Content[i+1]), "")
		}
		if err := y.declare(inner, value.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
}

const maxDepth = 100

func (y *yamlReader) depth(key facts.DeclID) int {
	depth := 0
	for ; key != 0; key = y.Decl(key).Parent {
		depth++
	}
	return depth
}

func (y *yamlReader) startOf(line int) int { return y.lineStarts[min(line, len(y.lineStarts))-1] }

// endOf returns the end of the line on which a node's last part starts.
func (y *yamlReader) endOf(n *yaml.Node) int {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return y.startOf(n.Line + 1)
}
