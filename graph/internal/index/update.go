package index

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Update returns the graph with the files put in and the paths removed, and the paths whose Stored form differs.
// It relinks the files themselves and those that read something that they changed.
func (g *Graph) Update(ctx context.Context, put []*File, remove []string, progress func(done, total int)) (*Graph, []string, error) {
	next := &Graph{g.slots, slices.Clone(g.files), slices.Clone(g.links), slices.Clone(g.sources), slices.Clone(g.inboxes), nil, g.islands, g.solutions, g.shape}
	changed := next.place(put, remove)
	if len(changed) == 0 {
		return g, nil, nil
	}
	next.keys = g.keys.after(changed, g.files, next.files)
	stale := slices.Concat(changed, next.readersOfChanges(g, changed))
	stale = slices.DeleteFunc(stale, func(at slot) bool { return next.files[at] == nil })
	slices.SortFunc(stale, next.byPath)
	stale = slices.Compact(stale)
	if err := next.relink(ctx, stale, progress); err != nil {
		return nil, nil, err
	}
	var rewritten []string
	for _, at := range stale {
		if next.files[at] != g.fileAt(at) || next.links[at] != g.linksAt(at) {
			rewritten = append(rewritten, next.files[at].path)
		}
	}
	touched := slices.Concat(changed, stale)
	slices.Sort(touched)
	next.rewire(g, slices.Compact(touched))
	return next, rewritten, nil
}

func (g *Graph) fileAt(at slot) *File {
	if int(at) >= len(g.files) {
		return nil
	}
	return g.files[at]
}

func (g *Graph) linksAt(at slot) *links {
	if int(at) >= len(g.links) {
		return nil
	}
	return g.links[at]
}

// place sets the files and returns the slots that differ.
func (g *Graph) place(put []*File, remove []string) []slot {
	var changed []slot
	for _, path := range remove {
		if at, ok := g.slotOf(path); ok {
			g.files[at], g.links[at], changed = nil, nil, append(changed, at)
		}
	}
	for _, f := range put {
		at := g.slots.add(f.path)
		g.grow(int(at) + 1)
		if old := g.files[at]; old == nil || !bytes.Equal(old.data, f.data) {
			g.files[at], changed = f, append(changed, at)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// readersOfChanges returns the files whose links depend on something that differs from the earlier graph.
func (g *Graph) readersOfChanges(earlier *Graph, changed []slot) []slot {
	if !slices.ContainsFunc(g.links, func(l *links) bool { return l != nil }) {
		return nil
	}
	var mu sync.Mutex
	var keys []uint32
	eachOf(len(changed), func(i int) {
		before, now := earlier.fileAt(changed[i]).unitOrNil(), g.files[changed[i]].unitOrNil()
		found := link.Changed(before, now)
		for _, u := range []*link.Unit{before, now} {
			if u != nil {
				found = append(found, slices.DeleteFunc(u.Marks(), func(key uint32) bool {
					return world{earlier}.Has(key) == world{g}.Has(key)
				})...)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		keys = append(keys, found...)
	})
	return g.readers(keys)
}

func (f *File) unitOrNil() *link.Unit {
	if f == nil {
		return nil
	}
	return f.unit()
}

// readers returns the files that read any of the keys.
func (g *Graph) readers(keys []uint32) []slot {
	if len(keys) == 0 {
		return nil
	}
	slices.Sort(keys)
	var found []slot
	for at, l := range g.links {
		if l != nil && l.reads.Meets(keys) {
			found = append(found, slot(at))
		}
	}
	return found
}

func (g *Graph) relink(ctx context.Context, stale []slot, progress func(done, total int)) error {
	var mu sync.Mutex
	done := 0
	return parallel(ctx, len(stale), func(i int) (err error) {
		at := stale[i]
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("knockon failed on %s, which is a bug; `exclude` in .knockon.toml leaves it out: %v", g.files[at].path, fault)
			}
		}()
		u := g.files[at].unit()
		edges, reads := link.File(world{g}, u)
		if data := encodeLinks(u, edges, reads); g.links[at] == nil || !bytes.Equal(data, g.links[at].data) {
			g.links[at], err = loadLinks(data, g.slots)
		}
		if progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(stale))
		}
		return err
	})
}

// parallel calls work for 0 to n-1 on all cores. A panic becomes its error.
func parallel(ctx context.Context, n int, work func(int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("knockon failed, which is a bug: %v", fault)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// eachOf is parallel for work that cannot fail. A panic goes on in the caller, where it costs one request.
func eachOf(n int, work func(int)) {
	if err := parallel(context.Background(), n, func(i int) error { work(i); return nil }); err != nil {
		panic(err)
	}
}

// rewire brings the reverse edges up to date for the touched files, and keeps what they do not affect.
func (g *Graph) rewire(earlier *Graph, touched []slot) {
	gained, lost, dirty := map[slot][]slot{}, map[slot][]slot{}, map[slot]bool{}
	for _, at := range touched {
		before, now := earlier.linksAt(at), g.links[at]
		if !sameOutline(earlier.fileAt(at), g.files[at]) {
			dirty[at] = true
		}
		if before == now {
			continue
		}
		for _, to := range before.targetsOrNil() {
			if !slices.Contains(now.targetsOrNil(), to) {
				lost[to], dirty[to] = append(lost[to], at), true
			} else if !dirty[to] && !slices.EqualFunc(before.into(to), now.into(to), sameRoute) {
				dirty[to] = true
			}
		}
		for _, to := range now.targetsOrNil() {
			if !slices.Contains(before.targetsOrNil(), to) {
				gained[to], dirty[to] = append(gained[to], at), true
			}
		}
	}
	for at := range dirty {
		g.inboxes[at], g.shape = &inbox{}, &shape{}
		if gained[at] != nil || lost[at] != nil {
			g.islands = nil
			sources := slices.DeleteFunc(slices.Concat(g.sources[at], gained[at]), func(from slot) bool {
				_, gone := slices.BinarySearch(lost[at], from)
				return gone
			})
			slices.SortFunc(sources, g.byPath)
			g.sources[at] = sources
		}
	}
	if g.islands == nil || len(g.files) != len(earlier.files) {
		g.islands = lazyIslands(g.links)
	}
}

func (l *links) targetsOrNil() []slot {
	if l == nil {
		return nil
	}
	return l.targets
}

func sameRoute(a, b edge) bool {
	a.pos = b.pos
	return a == b
}

// sameOutline reports whether two versions of a file declare the same things in the same order.
func sameOutline(a, b *File) bool {
	return a == b || a != nil && b != nil && a.pack == b.pack && slices.EqualFunc(a.outline().Decls, b.outline().Decls, func(x, y facts.Decl) bool {
		return x.Key == y.Key && x.Flags == y.Flags
	})
}
