package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// A relocation turns a report's paths into the repository's. For example, a run in a container may need "/app/" taken
// off and "backend/" put on, and JaCoCo's paths need "src/main/java/".
type relocation struct{ off, on string }

// A candidate is a file that a path may mean.
type candidate struct {
	file string
	relocation
	shared int // The number of names at the end that both have.
}

// maxNamesakes bounds the files that are tried for a path with which they share nothing but a name such as index.ts.
const maxNamesakes = 50

// Match returns the report's parts by the repository's files. The relocation that explains most of the report decides
// between files of one name, and after that the nearness to dir, which is the report's own folder in the repository.
// A path that stays ambiguous is left out. It is an error if none matches.
func (r *Report) Match(root, dir string, files []string) (map[string]*File, error) {
	byEnd := map[string][]string{}
	for _, file := range files {
		byEnd[path.Base(file)] = append(byEnd[path.Base(file)], file)
		if end := lastTwo(file); end != path.Base(file) {
			byEnd[end] = append(byEnd[end], file)
		}
	}
	m := matcher{root: slashed(root) + "/", dir: dir + "/", votes: map[relocation]int{}, total: len(r.Files)}
	names := slices.Sorted(maps.Keys(r.Files))
	candidates := make([][]candidate, len(names))
	for i, name := range names {
		candidates[i] = candidatesFor(r.spellings(name), byEnd)
		for _, c := range candidates[i] {
			m.votes[c.relocation]++
		}
	}
	for moved, votes := range m.votes {
		if votes > m.votes[m.usual] || votes == m.votes[m.usual] && moved.off+"\x00"+moved.on < m.usual.off+"\x00"+m.usual.on {
			m.usual = moved
		}
	}
	matched := map[string]*File{}
	for i, name := range names {
		switch file := m.choose(candidates[i]); {
		case file == "":
		case matched[file] == nil:
			matched[file] = r.Files[name]
		default:
			matched[file].merge(r.Files[name])
		}
	}
	if len(matched) == 0 {
		return nil, fmt.Errorf("none of its paths is a source file of this repository; one is %.300s", names[0])
	}
	return matched, nil
}

// spellings returns a path with each of the folders that it may be relative to.
func (r *Report) spellings(name string) []string {
	name = slashed(name)
	if len(r.Sources) == 0 || path.IsAbs(name) || strings.Index(name, ":/") == 1 {
		return []string{name}
	}
	var all []string
	for _, source := range r.Sources {
		all = append(all, path.Join(slashed(source), name))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func slashed(name string) string {
	return path.Clean(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "file://"))
}

func lastTwo(file string) string { return path.Join(path.Base(path.Dir(file)), path.Base(file)) }

func candidatesFor(spellings []string, byEnd map[string][]string) []candidate {
	var found []candidate
	for _, name := range spellings {
		files := byEnd[path.Base(name)]
		if len(files) > maxNamesakes && lastTwo(name) != path.Base(name) {
			nested := func(file string) bool { return strings.Contains(file, "/") }
			files = append(slices.DeleteFunc(slices.Clone(files), nested), byEnd[lastTwo(name)]...)
		}
		for _, file := range files {
			c := candidate{file: file, relocation: relocation{name + "/", file + "/"}}
			for c.off != "" && c.on != "" && path.Base(c.off) == path.Base(c.on) {
				common := path.Base(c.off) + "/"
				c.relocation = relocation{strings.TrimSuffix(c.off, common), strings.TrimSuffix(c.on, common)}
				c.shared++
			}
			found = append(found, c)
		}
	}
	return found
}

type matcher struct {
	root, dir string
	votes     map[relocation]int
	usual     relocation // The one with most votes.
	total     int
}

// choose returns the one best file, or "".
func (m matcher) choose(candidates []candidate) string {
	candidates = slices.DeleteFunc(candidates, m.isNamesake)
	better := func(a, b candidate) int {
		return cmp.Or(m.inPlace(b)-m.inPlace(a), m.votes[b.relocation]-m.votes[a.relocation], m.nearness(b)-m.nearness(a), b.shared-a.shared)
	}
	slices.SortFunc(candidates, better)
	for _, c := range candidates {
		if better(candidates[0], c) == 0 && c.file != candidates[0].file {
			return ""
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return candidates[0].file
}

// isNamesake reports whether a file only happens to have the path's name, as app/utils.py has that of a library's utils.py.
func (m matcher) isNamesake(c candidate) bool {
	switch {
	case c.off == "" || m.inPlace(c) == 1:
		return false
	case strings.Contains("/"+c.off, "/node_modules/"):
		return true
	case c.shared > 1:
		return false
	case strings.HasPrefix(c.off, m.root), strings.Contains(c.off, "-packages/"):
		return true
	}
	most := 2*m.votes[c.relocation] > m.total
	return !most && (c.on != "" || m.votes[c.relocation] < m.votes[m.usual])
}

// inPlace is 1 for a file that the report names by its own absolute path.
func (m matcher) inPlace(c candidate) int {
	if c.off == m.root && c.on == "" {
		return 1
	}
	return 0
}

// nearness is the length of the folder that a file has in common with the report.
func (m matcher) nearness(c candidate) int {
	common := m.dir
	for common != "" && !strings.HasPrefix(c.file, common) {
		common = common[:strings.LastIndexByte(common[:len(common)-1], '/')+1]
	}
	return len(common)
}
