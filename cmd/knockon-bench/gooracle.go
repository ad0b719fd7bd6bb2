package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// goOracle returns the calls in a repository's tracked Go files, as go/types resolves them.
// It leaves out conversions, calls of fields, and variables whose value is not certain.
func goOracle(dir string) ([]site, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	listing, _, err := measure(root, nil, "git", "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	o := oracle{tracked: map[string]string{}, sites: map[token.Position]site{}}
	files := strings.Split(listing, "\x00")
	for _, file := range files {
		o.tracked[filepath.Join(root, file)] = file
	}
	for _, file := range files {
		if path.Base(file) == "go.mod" && !strings.Contains(file, "testdata/") {
			if err := o.module(filepath.Join(root, path.Dir(file))); err != nil {
				return nil, err
			}
		}
	}
	var sites []site
	for _, at := range slices.SortedFunc(maps.Keys(o.sites), func(a, b token.Position) int {
		return cmp.Or(strings.Compare(a.Filename, b.Filename), a.Offset-b.Offset)
	}) {
		sites = append(sites, o.sites[at])
	}
	return sites, nil
}

type oracle struct {
	tracked map[string]string // by absolute path
	sites   map[token.Position]site
	files   *token.FileSet
	values  map[token.Pos][]assigned // by the variable's position
}

type assigned struct {
	value ast.Expr
	info  *types.Info
}

func (o *oracle) module(dir string) error {
	o.files, o.values = token.NewFileSet(), map[token.Pos][]assigned{}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: dir, Tests: true, Fset: o.files}, "./...")
	for _, visit := range []func(*types.Info, ast.Node){o.noteValues, o.noteCall} {
		for _, p := range loaded {
			for _, file := range p.Syntax {
				for n := range ast.Preorder(file) {
					visit(p.TypesInfo, n)
				}
			}
		}
	}
	return err
}

func lastIdent(e ast.Expr) *ast.Ident {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := e.(*ast.Ident)
	return name
}

func (o *oracle) noteValues(info *types.Info, n ast.Node) {
	var targets, values []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets, values = n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			targets, values = append(targets, name), n.Values
		}
	}
	for i, target := range targets {
		if name := lastIdent(target); name != nil && len(values) > 0 && info.ObjectOf(name) != nil {
			at := info.ObjectOf(name).Pos()
			o.values[at] = append(o.values[at], assigned{ast.Unparen(values[min(i, len(values)-1)]), info})
		}
	}
}

func (o *oracle) place(p token.Pos) (place, bool) {
	at := o.files.Position(p)
	file, ok := o.tracked[at.Filename]
	return place{file, at.Line}, ok
}

func (o *oracle) noteCall(info *types.Info, n ast.Node) {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return
	}
	callee, indexed := ast.Unparen(call.Fun), true
	switch e := callee.(type) {
	case *ast.IndexExpr:
		callee = e.X
	case *ast.IndexListExpr:
		callee = e.X
	default:
		indexed = false
	}
	name := lastIdent(callee)
	if name == nil || info.Uses[name] == nil {
		return
	}
	object := info.Uses[name]
	from, covered := o.place(name.Pos())
	declared, ours := o.place(object.Pos())
	switch object := object.(type) {
	case *types.Func:
	case *types.Builtin:
		ours = false
	case *types.Var:
		covered = covered && !indexed && !object.IsField()
		if ours {
			var certain bool
			ours, certain = o.isLiteral(object)
			covered = covered && certain
		}
	default:
		return
	}
	if covered {
		o.sites[o.files.Position(name.Pos())] = site{from, object.Name(), []place{declared}[:count(ours)]}
	}
}

// isLiteral reports whether a variable is the name of one function literal, and whether that answer is certain.
func (o *oracle) isLiteral(v *types.Var) (literal, certain bool) {
	if v.Kind() == types.ParamVar || v.Kind() == types.RecvVar {
		return false, true
	}
	literals, others, unsure := map[token.Position]bool{}, 0, false
	for _, a := range o.values[v.Pos()] {
		if _, ok := a.value.(*ast.FuncLit); ok {
			literals[o.files.Position(a.value.Pos())] = true
			continue
		}
		_, call := a.value.(*ast.CallExpr)
		_, alias := a.info.Uses[lastIdent(a.value)].(*types.Func)
		others, unsure = others+1, unsure || call || alias
	}
	local := v.Kind() != types.PackageVar
	if len(literals) == 1 && others == 0 {
		return true, local || o.files.Position(o.values[v.Pos()][0].value.Pos()).Line == o.files.Position(v.Pos()).Line
	}
	return false, local && !unsure && len(literals) == 0
}
