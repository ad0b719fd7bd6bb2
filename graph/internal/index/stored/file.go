package stored

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// A File is the facts of one source file or manifest. It keeps their stored form, and decodes a part when asked.
type File struct {
	path        string
	lang        *lang.Language
	isSource    bool
	body        body
	budget      budget
	barrelStars int

	// The head.
	problem    string
	flags      facts.Flags
	packageKey uint64
	traits     traits
	declCount  int32

	keySet  cachedSet
	outline cached[facts.File]
	unit    cached[resolve.Unit]
	byKey   cached[map[uint64]facts.DeclID]
	table   cached[symbolTable]
}

// traits are what a scan of all files asks of each.
type traits int

const (
	hasTests      traits = 1 << iota
	declaresPaths        // a manifest with facts.OwnFolders or facts.Extended
)

// NewFile makes a File of what extract.File returned.
func NewFile(found *facts.File, problem error, limits limits.Limits) *File {
	l := extract.LanguageOf(cmp.Or(found.ReadAs, found.Path))
	keys := resolve.Published(found, l)
	var has traits
	for i := 1; i < len(found.Decls); i++ {
		d := &found.Decls[i]
		if !d.Visible() {
			continue
		}
		keys = append(keys, resolve.NameKey(d.Name))
		if d.Kind == facts.Test {
			has |= hasTests
		}
		if guess := link.GuessKey(l, d); guess != 0 {
			keys = append(keys, guess)
		}
	}
	for _, text := range found.Texts {
		keys = append(keys, mentionKey(facts.MentionedName(text.Value)))
	}
	for _, s := range found.Settings {
		if (s.Key == facts.OwnFolders || s.Key == facts.Extended) && s.Values != nil {
			has |= declaresPaths
		}
	}
	reason := ""
	if problem != nil {
		reason = problem.Error()
	}
	outline, detail := found.Encode()
	var head wire.Writer
	head.String(found.ReadAs)
	head.String(reason)
	head.Uint64(uint64(found.Decls[0].Flags))
	head.Hash(resolve.PackageKey(l, found.Decls[0].Inner))
	head.Int(int(has))
	head.Int(len(found.Decls))
	data := writeBody(head, partKeys, wire.NewSet(keys, false).Data, outline, detail)
	f, _ := LoadFile(found.Path, data, limits) // It was just written, so it is sound.
	f.unit.get(f.budget, func() (*resolve.Unit, int) { return f.newUnit(found) })
	return f
}

// LoadFile returns the File whose Bytes are given. It keeps the slice.
func LoadFile(path string, data []byte, limits limits.Limits) (*File, error) {
	return loadFile(path, data, nil, limits)
}

func loadFile(path string, data []byte, archived *location, limits limits.Limits) (*File, error) {
	f := &File{path: path, budget: newBudget(limits), barrelStars: limits.BarrelStars}
	r := f.body.load(path, data, factsParts, archived)
	kind := cmp.Or(string(r.Bytes()), path)
	f.lang, f.isSource = extract.Classify(kind)
	f.problem = string(r.Bytes())
	f.flags = facts.Flags(r.Uint64())
	f.packageKey = r.Hash()
	f.traits = traits(r.Int())
	f.declCount = int32(r.Int())
	if r.Err != nil {
		return nil, fmt.Errorf("%s: %w", path, r.Err)
	}
	return f, nil
}

// IsDamage reports whether an error comes from stored bytes that do not decode. The cure is to build the graph again.
func IsDamage(err error) bool { return errors.Is(err, wire.ErrDamaged) }

// must unwraps the result of decoding. Decoding happens deep inside walks, where no error can be returned, so
// damage is a panic. The workspace recovers it and treats the store as a cache miss.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// About how many bytes each thing takes once it is decoded, with its entries in tables.
const (
	bytesPerDecl   = 260
	bytesPerExpr   = 24
	bytesPerUse    = 32
	bytesPerEdge   = 40
	bytesPerKey    = 24
	bytesPerSymbol = 160
)

func (f *File) newUnit(whole *facts.File) (*resolve.Unit, int) {
	size := f.body.size + bytesPerDecl*len(whole.Decls) + bytesPerExpr*len(whole.Exprs) + bytesPerUse*len(whole.Uses)
	return resolve.NewUnit(whole, f.lang, f.barrelStars), size
}

// keys returns the keys by which other files and questions find this one.
func (f *File) keys() wire.Set { return f.keySet.of(&f.body, partKeys, f.budget) }

// DeclWithKey returns the declaration that has a Key, or 0.
func (f *File) DeclWithKey(key uint64) facts.DeclID {
	byKey := f.byKey.get(f.budget, func() (*map[uint64]facts.DeclID, int) {
		decls := f.Outline().Decls
		ids := make(map[uint64]facts.DeclID, len(decls))
		for id := range decls {
			ids[decls[id].Key] = facts.DeclID(id)
		}
		return &ids, bytesPerKey * len(ids)
	})
	return (*byKey)[key]
}

// Outline returns the file's declarations, perhaps without their types and bodies.
func (f *File) Outline() *facts.File {
	if u := f.unit.peek(); u != nil {
		return u.File
	}
	return f.outline.get(f.budget, func() (*facts.File, int) {
		outline := must(facts.DecodeOutline(f.path, f.body.read(partOutline), nil))
		return outline, bytesPerDecl * len(outline.Decls)
	})
}

// DeclsInto returns the declarations of the Outline, and keeps nothing. If it must decode them, it does so into a buffer.
func (f *File) DeclsInto(buffer *[]facts.Decl) []facts.Decl {
	if f.unit.peek() != nil || f.outline.peek() != nil {
		return f.Outline().Decls
	}
	*buffer = must(facts.DecodeOutline(f.path, f.body.read(partOutline), *buffer)).Decls
	return *buffer
}

// Unit returns all of the file's facts, filed for the linker. It returns nil for a nil File.
func (f *File) Unit() *resolve.Unit {
	if f == nil {
		return nil
	}
	return f.unit.get(f.budget, func() (*resolve.Unit, int) {
		return f.newUnit(must(facts.Decode(f.path, f.body.read(partOutline), f.body.read(partDetail))))
	})
}

// NameKeys returns the keys by which edges may mean a declaration without naming it. For example, the method save is
// meant by any call x.save() whose receiver is unknown, and a Go file by any import of its package.
func (f *File) NameKeys(id facts.DeclID) []uint64 {
	switch {
	case id != 0:
		return link.GuessKeys(f.lang, &f.Outline().Decls[id])
	case f.packageKey == 0:
		return nil
	case f.InTest():
		return []uint64{f.packageKey + link.WithTests}
	}
	return []uint64{f.packageKey, f.packageKey + link.WithTests}
}

func mentionKey(name string) uint64 { return facts.Mix(4, facts.HashText(name)) }

// DeclCount returns the number of the file's declarations, without decoding it.
func (f *File) DeclCount() int { return int(f.declCount) }

// HasTests reports, without decoding the file, whether it declares a test.
func (f *File) HasTests() bool { return f.traits&hasTests != 0 }

// MayDeclare reports, without decoding the file, whether it may have a symbol of that bare name.
func (f *File) MayDeclare(name string) bool { return f.keys().Has(resolve.NameKey(name)) }

// MayDeclareAny reports whether the file may have a declaration whose name passes a test. It decodes only the names.
func (f *File) MayDeclareAny(pass func(name string) bool) bool {
	if f.unit.peek() != nil || f.outline.peek() != nil {
		return true // Looking at the declarations costs no more.
	}
	return slices.ContainsFunc(must(facts.OutlineNames(f.body.read(partOutline))), pass)
}

// Path returns the file's path from the root.
func (f *File) Path() string { return f.path }

// PathHash returns a hash of the path that is the same in every process.
func (f *File) PathHash() uint64 { return pathHash(f.path) }

// Language returns the language that read the file.
func (f *File) Language() *lang.Language { return f.lang }

// IsSource reports whether there is a file, and it is no manifest.
func (f *File) IsSource() bool { return f != nil && f.isSource }

// DeclaredPaths returns the values of facts.OwnFolders or facts.Extended. It decodes only a manifest that has some.
func (f *File) DeclaredPaths(key string) []string {
	if f == nil || f.traits&declaresPaths == 0 {
		return nil
	}
	for _, s := range f.Unit().Settings {
		if s.Key == key {
			return s.Values
		}
	}
	return nil
}

// InTest reports whether the whole file is test code.
func (f *File) InTest() bool { return f.flags&facts.InTest != 0 }

// Problem says why the file gave no facts, or is "".
func (f *File) Problem() string { return f.problem }

// SyntaxErrors reports whether only a part of the file could be read.
func (f *File) SyntaxErrors() bool { return f.flags&facts.SyntaxErrors != 0 }

// Bytes returns the stored form.
func (f *File) Bytes() []byte { return f.body.bytes(factsParts, nil) }

// Size returns about the length of the stored form, without reading it.
func (f *File) Size() int { return f.body.size }

// PackageKey returns the key of an import of the file's package, or 0 in a language whose imports name no packages.
func (f *File) PackageKey() uint64 { return f.packageKey }

// SameOutline reports whether two versions of a file declare the same things in the same order.
func SameOutline(a, b *File) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.packageKey == b.packageKey && slices.EqualFunc(a.Outline().Decls, b.Outline().Decls, func(x, y facts.Decl) bool {
		return x.Key == y.Key && x.Flags == y.Flags
	})
}
