package graph

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// This file finds the files that belong in the graph though their paths do not say so: scripts, and what manifests name.

// maxScans bounds the scans of one refresh. Each may read manifests that bring in further ones.
const maxScans = 8

// broughtBy returns what the manifests of a graph bring in. One that is itself brought in counts only while it is.
func broughtBy(g *index.Graph) config.Found {
	found := config.Found{ReadAs: map[string]string{}}
	var waiting []*index.File
	for _, f := range g.Files() {
		if f.Brings(facts.OwnFolders) != nil || f.Brings(facts.Extended) != nil {
			waiting = append(waiting, f)
		}
	}
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(f *index.File) bool { return bring(&found, f) })
	}
	slices.Sort(found.OwnFolders)
	found.OwnFolders = slices.Compact(found.OwnFolders)
	return found
}

// bring adds what a manifest names, and reports whether the manifest belongs in the graph.
func bring(found *config.Found, manifest *index.File) bool {
	settings := new(config.Config).With(*found)
	isOwn := !config.IsForeign(manifest.Path()) || slices.ContainsFunc(found.OwnFolders, func(folder string) bool {
		return strings.HasPrefix(manifest.Path(), folder+"/")
	})
	if !isOwn || !extract.Wants(manifest.Path()) && settings.ReadAs(manifest.Path()) == "" {
		return false
	}
	for _, folder := range manifest.Brings(facts.OwnFolders) {
		if config.IsForeign(folder+"/") && !strings.Contains(folder, "node_modules") {
			found.OwnFolders = append(found.OwnFolders, folder)
		}
	}
	for _, file := range manifest.Brings(facts.Extended) {
		if !extract.Wants(file) {
			found.ReadAs[file] = path.Base(kindOf(settings, manifest.Path()))
		}
	}
	return true
}

// kindOf returns the name that tells what kind of file one is.
func kindOf(settings *config.Config, file string) string { return cmp.Or(settings.ReadAs(file), file) }

func sameFound(a, b config.Found) bool {
	return slices.Equal(a.OwnFolders, b.OwnFolders) && maps.Equal(a.ReadAs, b.ReadAs)
}

// withBrought returns the settings with the scripts and with what the manifests bring, and the files that this adds.
func (w *Workspace) withBrought(settings *config.Config, brought config.Found, listing *repo.Listing) (*config.Config, []found) {
	all := config.Found{OwnFolders: brought.OwnFolders, ReadAs: maps.Clone(brought.ReadAs)}
	with := settings.With(all)
	var added []string
	for _, paths := range [][]string{listing.Tracked, listing.Untracked} {
		for _, file := range paths {
			if extract.MayBeScript(file) && with.LeftOut(file, false) == "" {
				if kind := w.scriptKind(file); kind != "" {
					all.ReadAs[file] = kind
				}
			}
			if all.ReadAs[file] != "" || all.OwnFolders != nil && config.IsForeign(file) && !wants(settings, file) {
				added = append(added, file)
			}
		}
	}
	return with, w.stamp(with, added)
}

func (w *Workspace) scriptKind(file string) string {
	const longestLine = 256
	return extract.ScriptKind(repo.Text(w.repo.ReadStart(file, longestLine)))
}

// Language returns the name of a file's language, or "" if knockon does not read it. Unlike the function of that name,
// it knows a script by its first line.
func (s *Snapshot) Language(file string) string { return Language(kindOf(s.scan.config, file)) }
