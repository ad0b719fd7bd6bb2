package index

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// A File is the facts of one source file or manifest. It keeps their stored form, and decodes a part when first asked.
type File struct {
	path     string
	hash     uint64 // of the path
	lang     *lang.Language
	data     []byte
	identity *identity
	isSource bool

	// The parts of data.
	problem     string
	flags       facts.Flags
	packageKey  uint32
	keys        wire.Set // by which other files and questions find this one
	outlineData []byte
	detailData  []byte

	facts   atomic.Pointer[facts.File] // the outline, or more once the linker has needed it
	unit    func() *link.Unit
	byKey   func() map[uint32]facts.DeclID
	symbols func() *symbolTable
}

// NewFile makes a File of what extract.File returned.
func NewFile(found *facts.File, problem error) *File {
	l := extract.LanguageOf(cmp.Or(found.ReadAs, found.Path))
	keys := link.Published(found, l)
	for i := 1; i < len(found.Decls); i++ {
		d := &found.Decls[i]
		if !d.Visible() {
			continue
		}
		keys = append(keys, nameKey(d.Name))
		if d.Kind == facts.Test {
			keys = append(keys, testsKey)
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
			keys = append(keys, settingsKey)
		}
	}
	slices.Sort(keys)
	reason := ""
	if problem != nil {
		reason = problem.Error()
	}
	outline, detail := found.Encode()
	w := make(wire.Writer, 0, len(reason)+4*len(keys)+len(outline)+len(detail)+24)
	w.String(found.ReadAs)
	w.String(reason)
	w.Uint64(uint64(found.Decls[0].Flags))
	w.Int(int(link.PackageKey(l, &found.Decls[0])))
	w.Bytes(wire.NewSet(slices.Compact(keys)))
	w.Bytes(outline)
	w.Bytes(detail)
	f, _ := Load(found.Path, w) // It was just written, so it is sound.
	f.facts.Store(found)
	return f
}

// Load returns the File whose Bytes are given. It keeps the slice.
func Load(path string, data []byte) (*File, error) {
	r := wire.Reader{Data: data}
	f := &File{path: path, hash: pathHash(path), data: data, identity: new(identity)}
	kind := cmp.Or(string(r.Bytes()), path)
	f.lang, f.isSource = extract.LanguageOf(kind), extract.LanguageName(kind) != ""
	f.problem = string(r.Bytes())
	f.flags = facts.Flags(r.Uint64())
	f.packageKey = uint32(r.Int())
	f.keys = r.Bytes()
	f.outlineData = r.Bytes()
	f.detailData = r.Bytes()
	if r.Err != nil {
		return nil, fmt.Errorf("%s: %w", path, r.Err)
	}
	f.unit = sync.OnceValue(f.newUnit)
	f.symbols = sync.OnceValue(func() *symbolTable { return newSymbolTable(f.Outline()) })
	f.byKey = sync.OnceValue(f.declsByKey)
	return f, nil
}

// IsDamage reports whether an error comes from stored bytes that do not decode. The cure is to build the graph again.
func IsDamage(err error) bool { return errors.Is(err, wire.ErrDamaged) }

// decoded unwraps the result of decoding. Decoding happens deep inside walks, where no error can be returned, so
// damage is a panic. The workspace recovers it and treats the store as a cache miss.
func decoded[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f *File) newUnit() *link.Unit {
	whole := f.facts.Load()
	if whole == nil || whole.Exprs == nil {
		whole = decoded(facts.Decode(f.path, f.outlineData, f.detailData))
		f.facts.Store(whole)
	}
	return link.NewUnit(whole, f.lang)
}

func (f *File) declsByKey() map[uint32]facts.DeclID {
	decls := f.Outline().Decls
	ids := make(map[uint32]facts.DeclID, len(decls))
	for id := range decls {
		ids[decls[id].Key] = facts.DeclID(id)
	}
	return ids
}

// Outline returns the file's declarations, perhaps without their types and bodies.
func (f *File) Outline() *facts.File {
	if f.facts.Load() == nil {
		f.facts.CompareAndSwap(nil, decoded(facts.DecodeOutline(f.path, f.outlineData)))
	}
	return f.facts.Load()
}

// Unit returns all of the file's facts, filed for the linker. It returns nil for a nil File.
func (f *File) Unit() *link.Unit {
	if f == nil {
		return nil
	}
	return f.unit()
}

// nameKeys returns the keys by which edges may mean a declaration without naming it. For example, the method save is
// meant by any call x.save() whose receiver is unknown, and a Go file by any import of its package.
func (f *File) nameKeys(id facts.DeclID) []uint32 {
	switch {
	case id != 0:
		return link.GuessKeys(f.lang, &f.Outline().Decls[id])
	case f.packageKey == 0:
		return nil
	case f.InTest():
		return []uint32{f.packageKey + link.WithTests}
	}
	return []uint32{f.packageKey, f.packageKey + link.WithTests}
}

func nameKey(name string) uint32 { return facts.Mix(3, facts.HashText(name)) }

func mentionKey(name string) uint32 { return facts.Mix(4, facts.HashText(name)) }

// testsKey is among the keys of every file that declares a test.
var testsKey = facts.Mix(5, 0)

// settingsKey is among the keys of every manifest that brings files into the graph.
var settingsKey = facts.Mix(5, 1)

// HasTests reports, without decoding the file, whether it declares a test.
func (f *File) HasTests() bool { return f.keys.Has(testsKey) }

// MayMention reports, without decoding the file, whether it may have a Text with that facts.MentionedName.
func (f *File) MayMention(name string) bool { return f.keys.Has(mentionKey(name)) }

// MayDeclare reports, without decoding the file, whether it may have a symbol of that bare name.
func (f *File) MayDeclare(name string) bool { return f.keys.Has(nameKey(name)) }

// Path returns the file's path from the root.
func (f *File) Path() string { return f.path }

// PathHash returns a hash of the path that is the same in every process.
func (f *File) PathHash() uint64 { return f.hash }

// Language returns the language that read the file.
func (f *File) Language() *lang.Language { return f.lang }

// IsSource reports whether there is a file, and it is no manifest.
func (f *File) IsSource() bool { return f != nil && f.isSource }

// Brings returns the values of facts.OwnFolders or facts.Extended. It decodes only a manifest that has some.
func (f *File) Brings(key string) []string {
	if f == nil || !f.keys.Has(settingsKey) {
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
func (f *File) Bytes() []byte { return f.data }
