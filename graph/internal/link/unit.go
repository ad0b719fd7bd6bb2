// Package link turns one file's facts into edges, by evaluating its expressions against the other files' facts.
//
// One evaluator serves every language and names none: differences arrive as lang.Rules. Linking a file is a pure
// function of the facts that it reads. Nothing but the Tables is cached here between files, so no result
// depends on the order of linking, and every read is recorded as a key, misses included. An update therefore relinks exactly
// the readers of the keys whose contents changed, and equals a fresh build.
package link

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A World is the set of files to link against.
type World interface {
	// Unit returns the file at a path, or nil.
	Unit(path string) *Unit
	// Publishers returns, sorted by path, the files whose Published keys include key.
	Publishers(key uint64) []*Unit
	// Publishing returns the paths of the Publishers, without reading them.
	Publishing(key uint64) []string
	// Exists reports whether there is a file at a path, without reading it.
	Exists(path string) bool
	// Sight returns some files and all that they include. The World keeps track of who depends on that.
	Sight(paths []string) Sight
	// Has reports whether any file publishes key.
	Has(key uint64) bool
	// Count returns the number of files that publish key, without reading them.
	Count(key uint64) int
	// Prelude returns a language's standard declarations, or nil.
	Prelude(*lang.Language) *Unit
	// Tables returns the same Tables for as long as the world's files stay the same.
	Tables() *Tables
}

// A Unit is a file's facts, filed for lookup.
type Unit struct {
	*facts.File
	Lang *lang.Language
	// Outside marks a prelude: its declarations are not the repository's and get no edges.
	Outside bool

	pathHash       uint64
	heads          map[uint64]int32 // the first entry under a key, plus 1
	entries        []entry
	dependencyKeys []uint64 // for each declaration, the key that a reader of its flags, parameters or supertypes depends on
	exports        facts.DeclID
	bodies         func() *bodies
	barrels        []facts.DeclID // the containers with many stars; see Tables
	typesByName    func() map[typeName]facts.ExprID
	hashing        sync.Once
	hashed         map[uint64]uint64 // see contents
	// These are built on first use, for callers.go.
	callsByName         func() map[string][]facts.ExprID
	membersOfParameters func() map[facts.Expr][]string
}

type entry struct {
	decl facts.DeclID
	next int32
}

// A Ref is a declaration in a file.
type Ref struct {
	Unit *Unit
	Decl facts.DeclID
}

func (r Ref) decl() *facts.Decl { return &r.Unit.Decls[r.Decl] }
func (r Ref) parent() Ref       { return Ref{r.Unit, r.decl().Parent} }

// Beside their own names, declarations are filed under these, which no source can spell.
const (
	everyMethod  = "=methods"
	constructors = facts.ConstructorName
	everyField   = "=fields"
	everyTest    = "=tests"
	parts        = "=parts" // the declarations that share a class's space
	files        = "=files"
	unseenNames  = "=unseen" // the files of a package that may declare more than their facts say
	// structural is the space of interfaces that are satisfied implicitly, each under its first method's name.
	structural = "=structural"
)

func spaceKey(l *lang.Language, space, name string) uint64 {
	return facts.Mix(facts.Mix(facts.HashText(l.Family), facts.HashText(space)), facts.HashText(name))
}

func (u *Unit) memberKey(parent facts.DeclID, name string) uint64 {
	return facts.Mix(facts.Mix(u.pathHash, u.Decls[parent].Key), facts.HashText(name))
}

func fileKey(file string) uint64                       { return facts.Mix(1, facts.HashText(file)) }
func baseKey(l *lang.Language, base string) uint64     { return spaceKey(l, "=base", base) }
func folderKey(l *lang.Language, folder string) uint64 { return spaceKey(l, "=folder", folder) }
func sharedKey(key string) uint64                      { return facts.Mix(2, facts.HashText(key)) }
func settingKey(file, key string) uint64               { return facts.Mix(fileKey(file), facts.HashText(key)) }

// markKey is the key of a mark. One that starts with "=" is seen from every language.
func markKey(l *lang.Language, mark string) uint64 {
	if strings.HasPrefix(mark, "=") {
		return facts.Mix(6, facts.HashText(mark))
	}
	return spaceKey(l, "=mark", mark)
}

// typeKey covers a declaration's Type, apart from the rest of it, so that a changed result relinks only those who used it.
func typeKey(dependency uint64) uint64 { return dependency + 1 }

// NewUnit files the facts.
func NewUnit(f *facts.File, l *lang.Language) *Unit {
	u := &Unit{File: f, Lang: l, pathHash: facts.HashText(f.Path), dependencyKeys: make([]uint64, len(f.Decls))}
	u.bodies = sync.OnceValue(func() *bodies { return newBodies(f) })
	u.callsByName, u.membersOfParameters = sync.OnceValue(u.indexCalls), sync.OnceValue(u.indexMembersOfParameters)
	u.typesByName = sync.OnceValue(u.indexTypes)
	u.heads, u.entries = make(map[uint64]int32, 2*len(f.Decls)), make([]entry, 0, 2*len(f.Decls))
	for id := facts.DeclID(len(f.Decls) - 1); id >= 0; id-- { // backwards, so that chains are in source order
		u.dependencyKeys[id] = lookupKeys(u, id, func(key uint64, _ bool) {
			u.entries = append(u.entries, entry{id, u.heads[key]})
			u.heads[key] = int32(len(u.entries))
		})
		if f.Decls[id].Has(facts.Exports) {
			u.exports = id
		}
	}
	u.findBarrels()
	return u
}

// lookupKeys yields each key under which a declaration is found, and whether other files can find it by that key alone.
// A method `save`, for example, is found under its name and among all methods of its class.
// It returns the key that stands for the declaration in dependencies.
func lookupKeys(u *Unit, id facts.DeclID, yield func(key uint64, shared bool)) (dependency uint64) {
	d := &u.Decls[id]
	if id == 0 {
		if key := PackageKey(u.Lang, d); key != 0 {
			yield(key, true)
		}
		return u.memberKey(0, files)
	}
	parent := &u.Decls[d.Parent]
	file := func(name string) uint64 {
		key := u.memberKey(d.Parent, name)
		yield(key, false)
		if parent.Inner != "" && !d.Has(facts.Private) {
			key = spaceKey(u.Lang, parent.Inner, name)
			yield(key, true)
		}
		return key
	}
	if foundByName(d) {
		dependency = file(d.Name)
	} else {
		dependency = facts.Mix(u.pathHash, d.Key)
	}
	if d.Kind == facts.Field && parent.HoldsMethods() {
		file(everyField)
	}
	if d.Kind == facts.Test && parent.HoldsMethods() {
		file(everyTest)
	}
	if d.Has(facts.Constructor) {
		file(constructors)
	} else if d.Kind == facts.Method || parent.Has(facts.Exports) {
		file(everyMethod)
		if parent.Has(facts.Structural) && u.firstMethod(d.Parent) == id {
			yield(spaceKey(u.Lang, structural, d.Name), true)
		}
	}
	if d.Inner != "" && (d.Kind == facts.Class || d.Kind == facts.Extension && len(d.Supers) > 0) {
		yield(spaceKey(u.Lang, d.Inner, parts), true)
	}
	return dependency
}

// foundByName reports whether looking up its name gives a declaration. A suite titled "save", for example, is not `save`.
func foundByName(d *facts.Decl) bool {
	switch d.Kind {
	case facts.Extension, facts.Suite, facts.Object:
		return false
	case facts.Namespace:
		return d.Name != "" && d.Inner == ""
	case facts.TypeParam, facts.Test:
		return d.Name != "" && !d.Has(facts.Private)
	}
	return d.Name != ""
}

func (u *Unit) firstMethod(class facts.DeclID) facts.DeclID {
	id := class + 1
	for u.Decls[id].Kind != facts.Method || u.Decls[id].Parent != class {
		id++
	}
	return id
}

// filed appends the declarations under a key. Keys are hashes, so a caller that looks for a name checks it.
func (u *Unit) filed(to []Ref, key uint64) []Ref {
	for at := u.heads[key]; at != 0; at = u.entries[at-1].next {
		to = append(to, Ref{u, u.entries[at-1].decl})
	}
	return to
}

// Published returns the keys by which other files find this one, in no order.
func Published(f *facts.File, l *lang.Language) []uint64 {
	u := &Unit{File: f, Lang: l}
	keys := append(u.Marks(), baseKey(l, path.Base(f.Path)), baseKey(l, lastTwo(f.Path)), folderKey(l, path.Dir(f.Path)))
	for id := range f.Decls {
		lookupKeys(u, facts.DeclID(id), func(key uint64, shared bool) {
			if shared {
				keys = append(keys, key)
			}
			if shared && l.Includes && !f.Decls[id].Has(facts.Static) {
				keys = append(keys, externalKey(key))
			}
		})
	}
	if file := &f.Decls[0]; l.PackageImports && file.Has(facts.Open|facts.SyntaxErrors) {
		keys = append(keys, spaceKey(l, file.Inner, unseenNames))
	}
	for name := range u.calls {
		keys = append(keys, u.callingKey(name))
	}
	for _, s := range f.Settings {
		if s.Shared {
			keys = append(keys, sharedKey(s.Key))
		}
	}
	return keys
}

// Marks returns the published keys that say only that something exists. One changes when its last publisher goes
// or its first one comes.
func (u *Unit) Marks() []uint64 {
	keys := []uint64{fileKey(u.Path)}
	for _, mark := range u.File.Marks {
		keys = append(keys, markKey(u.Lang, mark))
	}
	return keys
}

// Changed returns the keys, Marks aside, whose readers may link differently once a file goes from before to after.
// Either may be nil.
func Changed(before, after *Unit) []uint64 { return differing(before.contents(), after.contents()) }

func differing(old, now map[uint64]uint64) []uint64 {
	var keys []uint64
	for key, hash := range old {
		if other, ok := now[key]; !ok || other != hash {
			keys = append(keys, key)
		}
	}
	for key := range now {
		if _, ok := old[key]; !ok {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// contents hashes everything that another file can learn through each key.
// One change asks for it many times.
func (u *Unit) contents() map[uint64]uint64 {
	if u == nil {
		return nil
	}
	u.hashing.Do(func() { u.hashed = u.hashContents() })
	return u.hashed
}

func (u *Unit) hashContents() map[uint64]uint64 {
	sums := make(map[uint64]uint64, 3*len(u.Decls))
	add := func(key, hash uint64) { sums[key] = facts.Mix(sums[key]+1, hash) }
	exprs := facts.NewHasher(u.File)
	// Which of several candidates wins depends on their files, so a file's own traits are part of all that it holds.
	traits := facts.Mix(hashFlags(u.Decls[0].Flags), facts.HashText(u.Decls[0].Inner))
	add(baseKey(u.Lang, path.Base(u.Path)), 0)
	add(baseKey(u.Lang, lastTwo(u.Path)), 0)
	add(folderKey(u.Lang, path.Dir(u.Path)), 0)
	add(u.dependencyKeys[0], u.Decls[u.exports].Key)
	for id := range u.Decls {
		d := &u.Decls[id]
		sum := facts.Mix(facts.Mix(traits, d.Key), hashFlags(d.Flags))
		sum = facts.Mix(facts.Mix(sum, facts.HashText(d.Inner)), facts.HashText(u.Decls[d.Parent].Inner))
		sum = facts.Mix(facts.Mix(sum, exprs.Of(d.Supers...)), exprs.Of(d.TypeParams...))
		sum = facts.Mix(facts.Mix(sum, exprs.Of(d.Throws...)), facts.HashText(d.Spelled))
		for _, p := range d.Params {
			sum = facts.Mix(facts.Mix(sum, facts.HashText(p.Name)+uint64(p.Flags)), exprs.Of(p.Type)+facts.HashText(p.Spelled))
		}
		lookupKeys(u, facts.DeclID(id), func(key uint64, _ bool) { add(key, sum) })
		add(u.dependencyKeys[id], sum)
		add(typeKey(u.dependencyKeys[id]), facts.Mix(d.Key, exprs.Of(d.Type, d.Context)))
		if parent := &u.Decls[d.Parent]; id != 0 && parent.Inner == "" && (parent.Has(facts.Exports) || !parent.HoldsMethods() && !parent.Callable()) {
			add(exportKey(u.Lang, d.Name), parent.Key)
		}
		if u.barrels != nil {
			add(TableKey(u.Path), facts.Mix(sum, exprs.Of(d.Type, d.Context)))
		}
	}
	for name, calls := range u.callsByName() {
		add(u.callingKey(name), facts.Mix(traits, exprs.Of(calls...)))
	}
	for _, s := range u.Settings {
		hash := uint64(0)
		for _, v := range s.Values {
			hash = facts.Mix(hash+1, facts.HashText(v))
		}
		add(settingKey(u.Path, s.Key), hash)
		if s.Shared {
			add(sharedKey(s.Key), 0)
		}
	}
	return sums
}

// hashFlags covers the flags that can change how another file links.
func hashFlags(flags facts.Flags) uint64 {
	return uint64(flags &^ facts.SyntaxErrors)
}
