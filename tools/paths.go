package tools

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// place is what paths are read against. It makes no use of the operating
// system, so that the rules of each can be tested on any.
type place struct {
	root string                          // Absolute, with "/".
	dir  string                          // Relative to the root; "" if there is none.
	rel  func(abs string) (string, bool) // The way to the root through symbolic links.
}

// meanings returns the root-relative paths that a user may mean, likeliest
// first. There are none for a path that leads outside the root.
func (p place) meanings(input string) []string {
	uri := false
	if u, err := url.Parse(input); err == nil && u.Scheme == "file" {
		input, uri = u.Path, true
		if u.Host != "" && u.Host != "localhost" {
			input = "//" + u.Host + input
		} else if hasDrive(strings.TrimPrefix(input, "/")) {
			input = strings.TrimPrefix(input, "/")
		}
	}
	var meanings []string
	add := func(file string) {
		if file = path.Clean(file); file != ".." && !strings.HasPrefix(file, "../") && !slices.Contains(meanings, file) {
			meanings = append(meanings, file)
		}
	}
	for _, spelling := range slices.Compact([]string{strings.ReplaceAll(input, `\`, "/"), input}) {
		if !strings.HasPrefix(spelling, "/") && !hasDrive(spelling) {
			if strings.Contains(spelling, `\`) && len(meanings) == 0 {
				break // With "/" it led outside.
			}
			if p.dir != "" {
				add(p.dir + "/" + spelling)
			}
			add(spelling)
			continue
		}
		if file, ok := p.below(spelling); ok {
			add(file)
		} else if file, ok := p.rel(spelling); ok {
			add(file)
		}
		if !uri && !hasDrive(spelling) {
			add("." + spelling)
		}
		break
	}
	return meanings
}

func hasDrive(file string) bool { return len(file) > 2 && file[1] == ':' && file[2] == '/' }

// below strips the root from an absolute path. Windows ignores case.
func (p place) below(abs string) (string, bool) {
	root, abs := path.Clean(p.root)+"/", path.Clean(abs)+"/"
	if len(abs) < len(root) {
		return "", false
	}
	windows := hasDrive(p.root) || strings.HasPrefix(p.root, "//")
	head := abs[:len(root)]
	return "./" + abs[len(root):], head == root || (windows && strings.EqualFold(head, root))
}

func (e Env) meanings(input string) ([]string, error) {
	if strings.TrimSpace(input) == "" {
		return nil, errors.New("a path is empty; give one from the repository's root")
	}
	p := place{
		root: filepath.ToSlash(e.Workspace.Root()),
		rel:  func(abs string) (string, bool) { return e.Workspace.Rel(filepath.FromSlash(abs)) },
	}
	if e.Dir != "" {
		p.dir, _ = e.Workspace.Rel(e.Dir)
	}
	meanings := p.meanings(input)
	if len(meanings) == 0 {
		return nil, e.outside(input)
	}
	return meanings, nil
}

func (e Env) outside(input string) error {
	return fmt.Errorf("%q is outside the root %s; give a path inside it", input, e.Workspace.Root())
}

// sourceFile resolves a path that must name a file in the graph.
func (e Env) sourceFile(input string) (string, error) {
	meanings, err := e.meanings(input)
	if err != nil {
		return "", err
	}
	for _, file := range meanings {
		if why := e.Snapshot.WhyAbsent(file); why != "" {
			return "", fmt.Errorf("%q is not in the graph: %s", file, why)
		}
		if e.Snapshot.Symbols(file) != nil {
			return file, nil
		}
	}
	return "", e.unknownFile(input, meanings, e.Snapshot.Files())
}

func (e Env) unknownFile(input string, meanings, known []string) error {
	for _, file := range meanings {
		switch info, err := os.Lstat(filepath.Join(e.Workspace.Root(), filepath.FromSlash(file))); {
		case err != nil:
		case info.IsDir():
			return fmt.Errorf("%q is a folder; name a file in it that git does not ignore", input)
		case info.Mode()&os.ModeSymlink != 0:
			return fmt.Errorf("%q is a symbolic link, and those are not followed; name its target", input)
		default:
			return fmt.Errorf("%q is not in the graph: git ignores it, or it belongs to another repository", input)
		}
	}
	if _, inside := e.Workspace.Rel(input); filepath.IsAbs(input) && !inside {
		if _, err := os.Lstat(input); err == nil {
			return e.outside(input)
		}
	}
	return fmt.Errorf("there is no file %q%s", input, suggest(nearFiles(meanings[0], known), "give its path from the repository's root"))
}
