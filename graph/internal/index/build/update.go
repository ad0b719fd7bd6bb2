// Package build updates a graph. It decides which files a change makes stale, and links those again.
//
// An update must equal a fresh build. That holds because a file's edges depend only on the keys that linking it read, on what
// its headers include, and on what other files offer to its needs. Update has a step for each of the three.
package build

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Update returns the graph with the files put in and the paths removed, and the paths whose stored form differs.
// Progress may be nil.
func Update(ctx context.Context, g *index.Graph, put []*index.File, remove []string, progress func(done, total int)) (*index.Graph, []string, error) {
	u := update{stored.NewDraft(g.Graph, put, remove), g}
	if len(u.Changed) == 0 {
		return g, nil, nil
	}
	stale, err := u.staleFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	waiting, err := u.relink(ctx, stale, progress)
	if err != nil {
		return nil, nil, err
	}
	if err := u.rewire(ctx, waiting); err != nil {
		return nil, nil, err
	}
	rewritten, dirty := u.Finish()
	return index.Next(g, u.Graph, dirty), rewritten, nil
}

// Prefetch decodes what an update of a file will read: the edges into it, and all that linking it looks up.
func Prefetch(g *index.Graph, id index.FileID) error {
	g.Infos(id)
	_, err := linkFile(g.Graph, id)
	return err
}

// An update is one run of Update.
type update struct {
	*stored.Draft
	earlier *index.Graph
}

// relink links files. It returns those that have needs, whose links can be set only once all offers are known.
func (u update) relink(ctx context.Context, stale []index.FileID, progress func(done, total int)) (map[index.FileID]*stored.Linked, error) {
	var mu sync.Mutex
	waiting := map[index.FileID]*stored.Linked{}
	done := 0
	err := parallel.For(ctx, len(stale), func(i int) error {
		file, err := linkFile(u.Graph, stale[i])
		if err == nil && !file.HasNeeds() {
			err = u.SetLinks(stale[i], file)
		}
		mu.Lock()
		defer mu.Unlock()
		if err == nil && file.HasNeeds() {
			waiting[stale[i]] = file
		}
		done++
		if progress != nil {
			progress(done, len(stale))
		}
		return err
	})
	return waiting, err
}

// rewire sets the links of the waiting files. If any offer has changed, it also links again each other file whose needs now
// lead elsewhere. For example, a test that requests /cart gets an edge when another file adds that route.
//
// Last it sets those again that have another part in a bundle now. For example, when the first of the files that request a
// computed URL is deleted, the second gets its edges.
func (u update) rewire(ctx context.Context, waiting map[index.FileID]*stored.Linked) error {
	files := slices.Collect(maps.Keys(waiting))
	if u.RenewWiring(waiting) {
		others, err := u.matchedOtherwise(ctx, waiting)
		if err != nil {
			return err
		}
		files = append(files, others...)
	}
	if err := u.setLinks(ctx, files, waiting); err != nil {
		return err
	}
	return u.setLinks(ctx, u.RenewHolders(), waiting)
}

// matchedOtherwise returns the files that do not wait, and whose needs now lead elsewhere.
func (u update) matchedOtherwise(ctx context.Context, waiting map[index.FileID]*stored.Linked) ([]index.FileID, error) {
	differs, err := parallel.Map(ctx, u.Size(), func(i int) bool {
		id := index.FileID(i)
		return waiting[id] == nil && u.HasNeeds(id) && u.MatchesDiffer(id)
	})
	var files []index.FileID
	for id := range differs {
		if differs[id] {
			files = append(files, index.FileID(id))
		}
	}
	return files, err
}

// setLinks sets the links of some files that have needs. It first links those that do not wait, and adds them to the waiting.
func (u update) setLinks(ctx context.Context, files []index.FileID, waiting map[index.FileID]*stored.Linked) error {
	unlinked := slices.DeleteFunc(slices.Clone(files), func(id index.FileID) bool { return waiting[id] != nil })
	linked, err := u.relink(ctx, unlinked, nil)
	if err != nil {
		return err
	}
	maps.Copy(waiting, linked)
	slices.Sort(files)
	return parallel.For(ctx, len(files), func(i int) error { return u.SetLinks(files[i], waiting[files[i]]) })
}

func linkFile(g *stored.Graph, id index.FileID) (file *stored.Linked, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("linking %s, which `exclude` in .knockon.toml can leave out: %w", g.At(id).Path(), parallel.PanicError(cause))
		}
	}()
	var offers wiring.Offers
	var needs wiring.Needs
	unit := g.At(id).Unit()
	edges, reads := link.File(g.World(), unit, func(t link.Tracer) { offers, needs = framework.Scan(t, extract.Packs()) })
	return stored.NewLinked(unit, edges, reads, offers, needs), nil
}

// WiringOf returns what a version of a file would offer and need in a world.
func WiringOf(w resolve.World, u *resolve.Unit) (offers wiring.Offers, needs wiring.Needs) {
	link.Trace(w, u, func(t link.Tracer) { offers, needs = framework.Scan(t, extract.Packs()) })
	return offers, needs
}
