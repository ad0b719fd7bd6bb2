package wiring

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Table holds the offers of all files, with every route at its full path. It is safe for concurrent use.
type Table struct {
	routes     []*FullRoute // those of HTTP
	procedures []*FullRoute
	byName     map[string][]*FullRoute
	waysIn     waysIn
	global     []Hook // those with no router, but for the ones in always
	// always has, by pack, what runs for each of its routes and guards none. See Hook.onlyRunsAlways.
	always map[string][]step
	// outermost are the hooks of routers that are mounted in no other, which may see a request that no route takes.
	outermost []Chain
	keys      map[Key][]Offer
	channel   map[string][]Offer
	members   map[Key][]Offer // by their own names, whatever their owners
	steps     sync.Map        // from a Request without its Site to its *requestSteps
	indexes   indexes

	symbols     []Symbol // all that an edge may lead to
	symbolIndex map[Symbol]int32
	files       map[string]bool // those of the symbols
}

// A FullRoute is a Route with the prefixes, names and middleware of all the mounts around it.
type FullRoute struct {
	Route
	File     string
	segments []segment
	ownPath  string // Path, before any mount
}

// A located is a record with the file that offers it.
type located[T any] struct {
	record T
	file   string
}

// Bounds on the ways in which one route is mounted. They matter only where routers are mounted in a ring.
const (
	maxMountDepth = 12
	maxMountings  = 64
)

// NewTable joins the offers, which are given by file.
func NewTable(files map[string]Offers) *Table {
	t := &Table{byName: map[string][]*FullRoute{}, keys: map[Key][]Offer{}, channel: map[string][]Offer{}, symbolIndex: map[Symbol]int32{}}
	t.waysIn, t.members, t.files, t.always = newWaysIn(), map[Key][]Offer{}, map[string]bool{}, map[string][]step{}
	m := mounter{mounts: map[string][]located[Mount]{}, hooks: map[string][]located[Hook]{}}
	paths := slices.Sorted(maps.Keys(files))
	for _, file := range paths {
		t.numberSymbols(files[file])
		t.waysIn.add(files[file])
		for _, mount := range files[file].Mounts {
			m.mounts[mount.Child] = append(m.mounts[mount.Child], located[Mount]{mount, file})
		}
		for _, hook := range files[file].Hooks {
			switch {
			case hook.Router != "":
				m.hooks[hook.Router] = append(m.hooks[hook.Router], located[Hook]{hook, file})
			case hook.onlyRunsAlways():
				t.always[hook.Pack] = t.appendSteps(t.always[hook.Pack], link.Runs, false, hook.Runs...)
			default:
				t.global = append(t.global, hook)
			}
		}
		for _, offer := range files[file].Keys {
			t.offer(file, offer)
		}
	}
	for _, file := range paths {
		for _, hook := range files[file].Hooks {
			if hook.Router != "" && m.mounts[hook.Router] == nil {
				t.outermost = append(t.outermost, hook.Chain)
			}
		}
		for _, route := range files[file].Routes {
			m.found = nil
			m.applyMounts(mounting{route: route, file: file, line: route.Line, body: route.Body}, nil)
			for _, full := range m.found {
				t.add(&FullRoute{Route: full, ownPath: route.Path, File: file})
			}
		}
	}
	return t
}

func (t *Table) offer(file string, offer Offer) {
	offer.file = file
	key := lookupKey(offer.Key)
	t.keys[key] = append(t.keys[key], offer)
	t.channel[offer.Channel] = append(t.channel[offer.Channel], offer)
	if _, name, isMember := strings.Cut(key.Name, memberMark); isMember {
		key.Name = name
		t.members[key] = append(t.members[key], offer)
	}
}

func (t *Table) numberSymbols(offers Offers) {
	number := func(symbols ...Symbol) {
		for _, s := range symbols {
			if _, known := t.symbolIndex[s]; !known {
				t.symbolIndex[s] = int32(len(t.symbols))
				t.symbols = append(t.symbols, s)
				t.files[s.Path] = true
			}
		}
	}
	for _, route := range offers.Routes {
		number(route.Handler)
		number(route.symbols()...)
	}
	for _, mount := range offers.Mounts {
		number(mount.symbols()...)
	}
	for _, hook := range offers.Hooks {
		number(hook.symbols()...)
	}
	for _, offer := range offers.Keys {
		number(offer.To)
	}
}

// LeadsInto reports whether any offer leads to a symbol of a file.
func (t *Table) LeadsInto(file string) bool { return t.files[file] }

func (c Chain) symbols() []Symbol { return slices.Concat(c.Middleware, c.Runs) }

// lookupKey files a path under its last name, and a member under its Folded one.
func lookupKey(k Key) Key {
	if k.Channel == Files {
		k.Name = path.Base(k.Name)
	} else if strings.Contains(k.Name, memberMark) {
		k.Name = Folded(k.Name)
	}
	return k
}

func (t *Table) add(r *FullRoute) {
	if IsProcedure(r.Method) {
		t.addProcedure(r)
		return
	}
	r.Path = JoinPaths("/", r.Path)
	r.segments = parsePattern(r.Path)
	r.Chain = t.globalChain(r).before(r.Chain).without(r.Exempt)
	t.routes = append(t.routes, t.withHandlers(r)...)
	if r.Name != "" {
		t.byName[r.Name] = append(t.byName[r.Name], r)
		t.offer(r.File, Offer{Key: Key{RouteNames, r.Name}})
	}
}

// Routes returns the product's routes by path and method.
func (t *Table) Routes() []*FullRoute {
	listed := slices.DeleteFunc(slices.Concat(t.routes, t.procedures), func(r *FullRoute) bool { return r.Unlisted })
	order := func(a, b *FullRoute) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method),
			strings.Compare(a.Handler.Path, b.Handler.Path), cmp.Compare(a.Handler.Key, b.Handler.Key))
	}
	slices.SortStableFunc(listed, func(a, b *FullRoute) int { // Of a schema's route and the code's, the latter knows its guards.
		return cmp.Or(order(a, b), strings.Compare(a.Via.Name, b.Via.Name))
	})
	return slices.CompactFunc(listed, func(a, b *FullRoute) bool { return order(a, b) == 0 })
}

// A mounter follows a route outwards through the mounts of its router.
type mounter struct {
	mounts map[string][]located[Mount] // by child
	hooks  map[string][]located[Hook]  // by router
	found  []Route

	prefixes map[string]*routeTree // by router; see hooksOver
}

// A mounting is a route as one router sees it.
type mounting struct {
	route     Route
	innerPath string // its path before the last mount's prefix
	file      string // where it was put on that router
	line      int32
	body      uint64
}

// applyMounts gives a route the middleware of its router, then repeats that for each router that this one is mounted in.
// For example, /{id} in a router that is mounted at /users becomes /users/{id}. passed has the routers so far, to end a cycle.
func (m *mounter) applyMounts(at mounting, passed []string) {
	router := at.route.Router
	for _, hook := range slices.Backward(m.hooksOver(router, at.route.Path)) {
		tooLate := hook.file == at.file && hook.record.Body == at.body && at.line < hook.record.After
		if !tooLate && hook.record.covers(at.route.Path) {
			at.route.Chain = hook.record.before(at.route.Chain)
		}
	}
	passed = append(slices.Clip(passed), router)
	mounted := false
	for _, located := range m.mountsOf(router) {
		mount := located.record
		if slices.Contains(passed, mount.Parent) || len(passed) > maxMountDepth || len(m.found) >= maxMountings {
			continue
		}
		mounted = mounted || !mount.InTest
		next := mounting{route: at.route, innerPath: at.route.Path, file: located.file, line: mount.Line, body: mount.Body}
		if mount.Replaces {
			next.innerPath = at.innerPath
		}
		next.route.Router = mount.Parent
		next.route.Unlisted = next.route.Unlisted || mount.InTest
		next.route.Path = JoinPaths(mount.Prefix, next.innerPath)
		next.route.Chain = mount.before(at.route.Chain)
		if at.route.Name != "" {
			next.route.Name = mount.NamePrefix + at.route.Name
		}
		m.applyMounts(next, passed)
	}
	if !mounted {
		m.found = append(m.found, at.route)
	}
}

// mountsOf returns the mounts of a router that count. See Mount.IfMounted.
func (m *mounter) mountsOf(router string) []located[Mount] {
	mounts := slices.DeleteFunc(slices.Clone(m.mounts[router]), func(l located[Mount]) bool {
		return l.record.IfMounted && m.mounts[l.record.Parent] == nil
	})
	if slices.ContainsFunc(mounts, func(l located[Mount]) bool { return !l.record.ByDefault && !l.record.InTest }) {
		return slices.DeleteFunc(mounts, func(l located[Mount]) bool { return l.record.ByDefault })
	}
	return mounts
}

// JoinPaths puts a path under a prefix, with one slash between them.
func JoinPaths(prefix, rest string) string {
	if prefix == "" || rest == "" {
		return prefix + rest
	}
	return strings.TrimRight(prefix, "/") + "/" + strings.TrimLeft(rest, "/")
}
