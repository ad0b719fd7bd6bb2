package facts

import (
	"math"
	"reflect"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
)

// everything returns facts that hold each kind, flag, operation, want and kind of use.
func everything(t *testing.T) *File {
	f := &File{Path: "a", Decls: []Decl{{}}, Exprs: []Expr{{}, {Op: OpNothing}}, Lists: []ExprID{0, 1, Nothing}, Names: []string{"", "n"}}
	f.Decls[0].Hash, f.Decls[0].Signature = math.MaxUint64, 1<<63
	f.Imports = []Import{{Star, math.MaxUint64, Pos{3, 2, 1}}}
	for kind := range kindCount {
		for bit := range 64 {
			f.Decls = append(f.Decls, Decl{Kind: kind, Flags: 1 << bit, Params: []Param{{Flags: math.MaxUint8}}})
		}
	}
	for op := range opCount {
		if opFields[op] == 0 {
			t.Errorf("operation %d is missing from opFields", op)
		}
		for want := range wantCount {
			a, b, name := bit(op.hasDecl() || op.HasOperand()), bit(op.hasB()), bit(op.hasName())
			f.Exprs = append(f.Exprs, Expr{Op: op, Want: want, A: int32(a), B: int32(b), Name: int32(name)})
		}
	}
	for kind := range useKindCount {
		f.Uses = append(f.Uses, Use{Kind: kind, Owner: 1, Closure: 1}, Use{Kind: kind, Expr: Nothing})
	}
	keyDecls(f.Decls, new(hashmap.Map[uint64, uint64]))
	return f
}

func TestEveryConstantSurvivesStorage(t *testing.T) {
	want := everything(t)
	outline, detail := want.Encode()
	got, err := Decode(want.Path, outline, detail)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the facts changed in storage")
	}
}
