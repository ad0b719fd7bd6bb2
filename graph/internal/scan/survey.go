package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A survey finds and stamps the files that belong in the graph. It starts with those of the last scan, which are nearly all,
// so that it need not wait for git's listing.
type survey struct {
	repo     *repo.Repo
	settings *config.Config // With what the manifests add, but without the scripts.
	known    []candidate    // The files of the last scan.
}

// A candidate is a file that may belong in the graph, as a survey saw it.
type candidate struct {
	path    string
	was     *store.FileInfo // At the last scan, or nil.
	stamp   repo.Stamp
	role    facts.Role // Until the runners are read, only by its name or by the settings.
	belongs bool       // Until a step of the survey rules it out.
	isFresh bool
}

// wasReadByName reports whether the last scan read a file as what its own name says, as it does most. What the languages
// made of that name still holds, so they need not be asked again.
func (f *candidate) wasReadByName() bool {
	return f.was != nil && f.was.Digest != (repo.Digest{}) && f.was.Role.ReadAs == ""
}

// filesPerTask is how many files a worker takes at once, where each costs little.
const filesPerTask = 256

// inChunks calls work for each part of a list, on all cores.
func inChunks[T any](ctx context.Context, list []T, work func(chunk []T)) error {
	chunks := slices.Collect(slices.Chunk(list, filesPerTask))
	return parallel.For(ctx, len(chunks), func(i int) error {
		work(chunks[i])
		return nil
	})
}

// stampKnown starts the survey with the files of the last scan. It needs no settings.
func (s *survey) stampKnown(ctx context.Context, files fileList) error {
	s.known = make([]candidate, len(files))
	for i := range files {
		s.known[i] = candidate{path: files[i].Path, was: &files[i].FileInfo, belongs: true}
	}
	return inChunks(ctx, s.known, s.stamp)
}

// classifyKnown must follow stampKnown.
func (s *survey) classifyKnown(ctx context.Context, settings *config.Config) error {
	s.settings = settings
	return inChunks(ctx, s.known, s.classify)
}

// finish returns the listed files that belong in the graph, in the order of their paths.
func (s *survey) finish(ctx context.Context, listing *repo.Listing) ([]candidate, error) {
	isListed := make([]bool, len(s.known))
	unknown := slices.Concat(s.markListed(listing.Tracked, isListed), s.markListed(listing.Untracked, isListed))
	for i := range s.known {
		s.known[i].belongs = s.known[i].belongs && isListed[i]
	}
	present := onlyBelonging(s.known)
	chunks := slices.Collect(slices.Chunk(unknown, filesPerTask))
	found, err := parallel.Map(ctx, len(chunks), func(i int) []candidate { return s.lookAtUnknown(chunks[i]) })
	if added := slices.Concat(found...); len(added) > 0 {
		present = append(present, added...)
		slices.SortStableFunc(present, func(a, b candidate) int { return strings.Compare(a.path, b.path) })
	}
	return present, err
}

func onlyBelonging(files []candidate) []candidate {
	return slices.DeleteFunc(files, func(f candidate) bool { return !f.belongs })
}

// markListed notes which known files are among some sorted paths, and returns the other paths.
func (s *survey) markListed(paths []string, isListed []bool) (unknown []string) {
	i := 0
	for _, path := range paths {
		for i < len(s.known) && s.known[i].path < path {
			i++
		}
		if i < len(s.known) && s.known[i].path == path {
			isListed[i] = true
			i++
		} else {
			unknown = append(unknown, path)
		}
	}
	return unknown
}

// lookAtUnknown returns those of some files that belong in the graph, though the last scan did not have them.
func (s *survey) lookAtUnknown(paths []string) []candidate {
	var files []candidate
	for _, path := range paths {
		if extract.MayBeScript(path) || extract.Wants(kindOf(s.settings, path)) {
			files = append(files, candidate{path: path, belongs: true})
		}
	}
	s.classify(files)
	files = onlyBelonging(files)
	s.stamp(files)
	return onlyBelonging(files)
}

// stamp gives some files their stamps, and rules out those that are no regular files.
func (s *survey) stamp(files []candidate) {
	paths := make([]string, len(files))
	for i := range files {
		paths[i], files[i].belongs = files[i].path, false
	}
	s.repo.Stamps(paths, func(i int, stamp repo.Stamp) { files[i].stamp, files[i].belongs = stamp, true })
}

// classify gives some files their roles, and rules out those that knockon does not read or that the settings leave out.
func (s *survey) classify(files []candidate) {
	s.findKinds(files)
	for i := range files {
		f := &files[i]
		f.belongs = f.belongs && s.wants(f)
		mayHaveTestName := !f.wasReadByName() || f.was.Role.Test
		f.role.Test = f.belongs && (mayHaveTestName && extract.IsTestPath(f.path) || s.settings.IsTest(f.path))
	}
}

// findKinds notes the kinds of the files whose own names do not tell them: scripts, and what a manifest extends.
func (s *survey) findKinds(files []candidate) {
	var unsure []*candidate
	var paths []string
	for i := range files {
		f := &files[i]
		f.role.ReadAs = s.settings.ReadAs(f.path)
		if extract.MayBeScript(f.path) && s.settings.LeftOut(f.path, false) == "" {
			unsure, paths = append(unsure, f), append(paths, f.path)
		}
	}
	s.repo.ReadStarts(paths, longestFirstLine, func(i int, start []byte) {
		unsure[i].role.ReadAs = cmp.Or(extract.ScriptKind(repo.Text(start)), unsure[i].role.ReadAs)
	})
}

func (s *survey) wants(f *candidate) bool {
	if f.role.ReadAs != "" {
		return wantsAs(s.settings, f.path, f.role.ReadAs)
	}
	return f.wasReadByName() && s.settings.LeftOut(f.path, false) == "" || wantsAs(s.settings, f.path, f.path)
}

// longestFirstLine is how many bytes are read of a file that may be a script.
const longestFirstLine = 256

func scriptKind(r *repo.Repo, file string) string {
	return extract.ScriptKind(repo.Text(r.ReadStart(file, longestFirstLine)))
}

// withScripts returns what the manifests add to the settings, and the scripts among the present files.
func withScripts(fromManifests config.Found, present []candidate) config.Found {
	all := config.Found{OwnFolders: fromManifests.OwnFolders, ReadAs: maps.Clone(fromManifests.ReadAs)}
	for i := range present {
		if f := &present[i]; f.role.ReadAs != "" {
			all.ReadAs[f.path] = f.role.ReadAs
		}
	}
	return all
}
