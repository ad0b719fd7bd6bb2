// Package index holds the linked graph of a set of files and answers questions about it.
//
// A Graph is immutable: Update returns a new one that shares all that did not change. Files and links stay in their
// stored form until a question needs them, so that opening a large graph costs next to nothing.
// The package does no I/O and knows nothing of git, editors or JSON.
package index

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// Version names the stored form and the behaviour of the extractors and the linker. Change it with either.
const Version = "1"

// A File is the facts of one source file or manifest.
type File struct {
	path     string
	hash     uint64 // of the path
	lang     *lang.Language
	data     []byte
	identity *keySet

	// The parts of data.
	problem     string
	flags       facts.Flags
	pack        uint32   // the link.PackageKey
	keys        wire.Set // by which other files and questions find this one
	outlineData []byte
	detailData  []byte
	facts       atomic.Pointer[facts.File] // the outline, or more once the linker has needed it
	unit        func() *link.Unit
	byKey       func() map[uint32]facts.DeclID
	symbols     func() *symbolTable
}

// Extract reads a file. One that is beyond a limit, or a broken manifest, gives no facts and has a Problem.
func Extract(path string, text []byte, test bool) *File {
	l := languageOf(path)
	found, problem := extract(l, path, strings.TrimPrefix(string(text), "\uFEFF"), test)
	keys := link.Published(found, l)
	for i := 1; i < len(found.Decls); i++ {
		if d := &found.Decls[i]; d.Visible() {
			keys = append(keys, nameKey(d.Name))
			if guess := link.GuessKey(l, d); guess != 0 {
				keys = append(keys, guess)
			}
		}
	}
	slices.Sort(keys)
	outline, detail := found.Encode()
	w := make(wire.Writer, 0, len(problem)+4*len(keys)+len(outline)+len(detail)+24)
	w.String(problem)
	w.Uint64(uint64(found.Decls[0].Flags))
	w.Int(int(link.PackageKey(l, &found.Decls[0])))
	w.Bytes(wire.NewSet(slices.Compact(keys)))
	w.Bytes(outline)
	w.Bytes(detail)
	f, _ := Load(path, w) // just written, so it is sound
	f.facts.Store(found)
	return f
}

func extract(l *lang.Language, path, text string, test bool) (found *facts.File, problem string) {
	defer func() {
		if fault := recover(); fault != nil {
			found, problem = facts.Empty(path), fmt.Sprintf("knockon failed on it, which is a bug: %v", fault)
		}
	}()
	var err error
	if IsManifest(path) {
		var settings []facts.Setting
		settings, err = l.ReadManifest(path, text)
		found = facts.Empty(path, settings...)
	} else {
		found, err = l.Extract(facts.NewBuilder(path, text, test), text)
	}
	if err != nil {
		return facts.Empty(path), err.Error()
	}
	return found, ""
}

// Load returns the File whose Bytes are given. It keeps the slice.
func Load(path string, data []byte) (*File, error) {
	r := wire.Reader{Data: data}
	f := &File{path: path, hash: pathHash(path), lang: languageOf(path), data: data, identity: new(keySet)}
	f.problem, f.flags, f.pack = string(r.Bytes()), facts.Flags(r.Uint64()), uint32(r.Int())
	f.keys, f.outlineData, f.detailData = r.Bytes(), r.Bytes(), r.Bytes()
	if r.Err != nil {
		return nil, fmt.Errorf("%s: %w", path, r.Err)
	}
	f.unit = sync.OnceValue(func() *link.Unit {
		whole := f.facts.Load()
		if whole == nil || whole.Exprs == nil {
			whole = decoded(facts.Decode(path, f.outlineData, f.detailData))
			f.facts.Store(whole)
		}
		return link.NewUnit(whole, f.lang)
	})
	f.symbols = sync.OnceValue(func() *symbolTable { return newSymbolTable(f.outline()) })
	f.byKey = sync.OnceValue(func() map[uint32]facts.DeclID {
		decls := f.outline().Decls
		ids := make(map[uint32]facts.DeclID, len(decls))
		for id := range decls {
			ids[decls[id].Key] = facts.DeclID(id)
		}
		return ids
	})
	return f, nil
}

// decoded stops at bytes that the store's checksums passed but that do not decode: only a bug can cause them.
func decoded[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Errorf("%w; `knockon clean` removes it", err))
	}
	return v
}

func (f *File) outline() *facts.File {
	if f.facts.Load() == nil {
		f.facts.CompareAndSwap(nil, decoded(facts.DecodeOutline(f.path, f.outlineData)))
	}
	return f.facts.Load()
}

// edgeKeys returns the keys by which edges may mean a declaration without naming it.
func (f *File) edgeKeys(id facts.DeclID) []uint32 {
	switch {
	case id != 0:
		return link.GuessKeys(f.lang, &f.outline().Decls[id])
	case f.pack == 0:
		return nil
	case f.flags&facts.InTest != 0:
		return []uint32{f.pack + link.WithTests}
	}
	return []uint32{f.pack, f.pack + link.WithTests}
}

func nameKey(name string) uint32 { return facts.Mix(3, facts.HashText(name)) }

// Path returns the file's path from the root.
func (f *File) Path() string { return f.path }

// Problem says why the file gave no facts, or is "".
func (f *File) Problem() string { return f.problem }

// SyntaxErrors reports whether only a part of the file could be read.
func (f *File) SyntaxErrors() bool { return f.flags&facts.SyntaxErrors != 0 }

// Bytes returns the stored form.
func (f *File) Bytes() []byte { return f.data }
