package rails

import (
	"strings"
	"sync"

	"github.com/jinzhu/inflection"

	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// The inflector tries dozens of regular expressions for each word, and routes ask for the same few words again and again.
var singular, plural = remembered(inflection.Singular), remembered(inflection.Plural)

func remembered(inflect func(string) string) func(string) string {
	var known sync.Map
	return func(word string) string {
		inflected, ok := known.Load(word)
		if !ok {
			inflected = inflect(word)
			known.Store(word, inflected)
		}
		return inflected.(string)
	}
}

var separators = strings.NewReplacer("_", "", "::", "/")

// folded makes a class's name and its file's the same, whatever acronyms the project declares: APIKey and api_key.
func folded(name string) string { return strings.ToLower(separators.Replace(name)) }

// rootOf returns the folder of the application that a file belongs to, with its slash.
func rootOf(file string) string {
	root := file
	for _, folder := range []string{"/app/", "/config/", "/spec/", "/test/"} {
		if before, _, ok := strings.Cut("/"+file, folder); ok && len(before) < len(root) {
			root = before
		}
	}
	return strings.TrimPrefix(root+"/", "/")
}

// controllerAt returns the controller that routes know by a path such as admin/users.
func controllerAt(f *framework.File, name string) (framework.Decl, bool) {
	file, ok := f.FileAt(rootOf(f.Path()) + "app/controllers/" + name + "_controller.rb")
	if !ok {
		return file, false
	}
	for _, class := range file.Classes() {
		if folded(class.Name()) == folded(lang.Stem(file.Path())) {
			return class, true
		}
	}
	return file, false
}

// nameIn returns the path by which views know a file of a folder: admin/users for app/controllers/admin/users_controller.rb.
func nameIn(file, folder string) string {
	_, name, _ := strings.Cut("/"+file, "/app/"+folder+"/")
	name, _, _ = strings.Cut(name, ".")
	return strings.TrimSuffix(name, "_controller")
}
