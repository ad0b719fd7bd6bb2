package node

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"strings"

	"github.com/tailscale/hujson"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
	"go.yaml.in/yaml/v3"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// A Config is an object of a configuration file. Its values are strings, booleans, Regexps, lists, objects, and nil for
// what only running the file would tell.
type Config = map[string]any

// A Regexp is the source of a regular expression literal.
type Regexp string

// ReadConfig reads a file of JSON, YAML, JavaScript or TypeScript. It returns nil if it finds no object there.
func ReadConfig(p *runner.Project, file string) Config {
	return runner.Once(p, "node config "+file, func() Config {
		var config Config
		var err error
		switch text := p.Text(file); path.Ext(file) {
		case ".json", ".jsonc":
			config, err = readJSON(text)
		case ".yml", ".yaml":
			err = yaml.Unmarshal([]byte(text), &config)
		default:
			config, err = exported(text)
		}
		p.Check(file, err)
		return config
	})
}

// readJSON also takes comments and trailing commas.
func readJSON(text string) (config Config, err error) {
	if json.Unmarshal([]byte(text), &config) == nil {
		return config, nil
	}
	standard, err := hujson.Standardize([]byte(text))
	if err == nil {
		err = json.Unmarshal(standard, &config)
	}
	return config, err
}

// Object returns the object under a row of keys, or nil.
func Object(config Config, keys ...string) Config {
	object, _ := lang.Dig(config, keys...).(Config)
	return object
}

// Strings returns the string or the strings under a key, leaving out what is not known.
func Strings(config Config, key string) []string { return lang.Strings(config[key]) }

// Text returns the string under a key, or "".
func Text(config Config, key string) string {
	text, _ := config[key].(string)
	return text
}

// Items returns the list under a key, or its one value as a list.
func Items(config Config, key string) []any {
	value, present := config[key]
	if list, ok := value.([]any); ok || !present {
		return list
	}
	return []any{value}
}

var grammar = syntax.NewGrammar(syntax.Own(typescript.LanguageTypescript), &syntax.Layout{})

// An evaluator works out the literal parts of a module.
type evaluator struct {
	constants map[string]syntax.Node
	steps     int
}

// maxSteps ends the evaluation of constants that refer to one another.
const maxSteps = 10000

// exported returns what a module exports. A syntax error is one only if it hides that, since the grammar lacks some syntax.
func exported(text string) (Config, error) {
	tree, err := grammar.Parse(text)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	e := evaluator{constants: map[string]syntax.Node{}}
	var export syntax.Node
	for statement := range tree.Root().Children() {
		for declarator := range statement.Field("declaration").Or(statement).Children() {
			if declarator.Is("variable_declarator") {
				e.constants[declarator.Field("name").Text()] = declarator.Field("value")
			}
		}
		if assignment := statement.Child(0); assignment.Field("left").Text() == "module.exports" {
			export = assignment.Field("right")
		} else if statement.Is("export_statement") {
			export = statement.Field("value").Or(export)
		}
	}
	config, _ := e.value(export).(Config)
	if len(config) == 0 && tree.HasError {
		return config, errors.New("it has a syntax error")
	}
	return config, nil
}

func (e *evaluator) value(n syntax.Node) any {
	e.steps++
	if e.steps > maxSteps {
		return nil
	}
	switch n.Type() {
	case "string", "template_string":
		return stringValue(n)
	case "true", "false":
		return n.Is("true")
	case "regex":
		return Regexp(n.Field("pattern").Text())
	case "identifier", "shorthand_property_identifier":
		return e.value(e.constants[n.Text()])
	case "array":
		return e.list(n)
	case "object":
		return e.object(n)
	case "call_expression":
		return e.call(n)
	case "arrow_function", "function_expression", "function":
		return e.value(n.Field("body"))
	case "statement_block":
		return e.value(n.Find("return_statement"))
	case "parenthesized_expression", "as_expression", "satisfies_expression", "await_expression", "return_statement", "spread_element":
		return e.value(n.Child(0))
	}
	return nil
}

var unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\.`, `.`, `\/`, `/`)

func stringValue(n syntax.Node) any {
	if text := n.Text(); len(text) >= 2 && !n.Has("template_substitution") {
		return unescape.Replace(text[1 : len(text)-1])
	}
	return nil
}

func (e *evaluator) list(n syntax.Node) []any {
	items := []any{}
	for item := range n.Children() {
		value := e.value(item)
		if spread, ok := value.([]any); ok && item.Is("spread_element") {
			items = append(items, spread...)
		} else {
			items = append(items, value)
		}
	}
	return items
}

func (e *evaluator) object(n syntax.Node) Config {
	object := Config{}
	for member := range n.Children() {
		switch member.Type() {
		case "pair":
			object[strings.Trim(member.Field("key").Text(), `"'`)] = e.value(member.Field("value"))
		case "shorthand_property_identifier":
			object[member.Text()] = e.value(member)
		case "spread_element":
			spread, _ := e.value(member).(Config)
			maps.Copy(object, spread)
		}
	}
	return object
}

// call takes path.join(__dirname, "a", "b") and require.resolve("./a") for paths, and any other call, such as
// defineConfig({...}) or mergeConfig(base, {...}), for the sum of its objects.
func (e *evaluator) call(n syntax.Node) any {
	callee := n.Field("function")
	name := callee.Field("property").Or(callee).Text()
	var merged Config
	var parts []string
	for argument := range n.Field("arguments").Children() {
		switch value := e.value(argument).(type) {
		case Config:
			if merged == nil {
				merged = Config{}
			}
			maps.Copy(merged, value)
		case string:
			parts = append(parts, value)
		}
	}
	if parts != nil && (name == "join" || name == "resolve") {
		return path.Join(parts...)
	}
	if merged == nil {
		return nil
	}
	return merged
}
