package baseline

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/internal/lazy"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A workingTree answers a comparison's questions about the files that are not in the graph.
type workingTree struct {
	view    *scan.View
	ignored map[string]bool     // by path; see noteIgnored
	unread  map[string]bool     // by folder and language
	used    map[nameInFile]bool // see UsedUnread
}

func newWorkingTree(v *scan.View, b *baseline) workingTree {
	return workingTree{v, b.ignored, map[string]bool{}, b.usedUnread}
}

// noteIgnored asks git, in one call, which of the deleted files that it was not yet asked about it ignores.
func (b *baseline) noteIgnored(ctx context.Context, v *scan.View, before map[string]*index.File) error {
	var deleted []string
	for file := range before {
		if _, isKnown := b.ignored[file]; !isKnown && v.Graph.File(file) == nil {
			deleted = append(deleted, file)
		}
	}
	ignored := v.Repo.Ignored(ctx, deleted)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, file := range deleted {
		b.ignored[file] = ignored[file]
	}
	return nil
}

func (t workingTree) IsIgnored(deleted string) bool { return t.ignored[deleted] }

func (t workingTree) IsEntryPoint(file string) bool { return t.view.Config.IsEntryPoint(file) }

func (t workingTree) Text(file string) []byte { return t.view.Text(file) }

var pageExtensions = lazy.Regexp(`(?i)\.(html?|ejs|astro|jsp|cshtml|razor|templ|mustache)$`)

func (t workingTree) UnreadPages() []string {
	var pages []string
	for _, file := range t.view.Tree() {
		if pageExtensions().MatchString(file) && t.view.Facts(file) == nil && t.view.Config.LeftOut(file, false) == "" {
			pages = append(pages, file)
		}
	}
	return pages
}

// HasUnread looks beside a file for source of its language that is ignored, excluded or beyond a limit.
func (t workingTree) HasUnread(file string) bool {
	dir, language := path.Dir(file), extract.LanguageName(file)
	key := dir + "/" + language // The files of one language in a folder share the answer.
	if _, known := t.unread[key]; !known {
		entries, _ := os.ReadDir(t.view.Repo.Abs(dir)) // A folder that is gone holds nothing.
		t.unread[key] = slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			other := path.Join(dir, entry.Name())
			return !entry.IsDir() && extract.LanguageName(other) == language && t.view.Facts(other) == nil
		})
	}
	return t.unread[key]
}

// hostExtensions are those of the files that knockon does not read, and that can hold code or name it: pages, components,
// notebooks, markup and other languages.
var hostExtensions = strings.Fields(".mdx .astro .marko .riot .gjs .gts .hbs .pug .haml .slim .jsp .razor .cshtml .xaml .axaml .fxml " +
	".xml .storyboard .xib .ipynb .pyx .coffee .groovy .gradle .kts .clj .vb .fs .m .mm .s .templ .yml .yaml")

// A nameInFile is a symbol's name with the file that declares it.
type nameInFile struct{ name, file string }

// UsedUnread looks for users such as an MDX page with `import { Callout } from "../src/Callout"`. It reads each such file once.
func (t workingTree) UsedUnread(ctx context.Context, symbols []model.Symbol) (isUsed func(model.Symbol) bool, err error) {
	var wanted []nameInFile
	for _, s := range symbols {
		if _, isKnown := t.used[nameInFile{s.Name, s.File}]; !isKnown {
			wanted = append(wanted, nameInFile{s.Name, s.File})
		}
	}
	var hosts []string
	if len(wanted) > 0 {
		hosts = t.unreadHosts()
	}
	found, err := parallel.Map(ctx, len(hosts), func(i int) (spelled []nameInFile) {
		text := string(t.view.Text(hosts[i]))
		for _, n := range wanted {
			if n.isSpelledIn(text) {
				spelled = append(spelled, n)
			}
		}
		return spelled
	})
	if err != nil {
		return nil, err
	}
	for _, n := range wanted {
		t.used[n] = false
	}
	for _, n := range slices.Concat(found...) {
		t.used[n] = true
	}
	return func(s model.Symbol) bool { return t.used[nameInFile{s.Name, s.File}] }, nil
}

func (t workingTree) unreadHosts() (hosts []string) {
	for _, file := range t.view.Tree() {
		if slices.Contains(hostExtensions, strings.ToLower(path.Ext(file))) && t.view.Facts(file) == nil {
			hosts = append(hosts, file)
		}
	}
	return hosts
}

// isSpelledIn reports whether a text has the name as a word, and that of its file or its folder, by which it may be imported.
func (n nameInFile) isSpelledIn(text string) bool {
	if !strings.Contains(text, n.name) {
		return false
	}
	stem, folder := strings.TrimSuffix(path.Base(n.file), path.Ext(n.file)), path.Base(path.Dir(n.file))
	namesFile := strings.Contains(text, stem) || folder != "." && strings.Contains(text, "/"+folder)
	return namesFile && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(n.name)+`($|\W)`).MatchString(text)
}
