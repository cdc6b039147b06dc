package eqtree_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// releasedWithInternalTypes are the declarations, with their members, that were
// released so. The list must not grow.
var releasedWithInternalTypes = []string{"lp.Cell", "lp.Options", "solver.Domain", "solver.Region", "tree.Visit"}

// A program in another module cannot name an internal type.
func TestExportedDeclarationsMentionNoInternalType(t *testing.T) {
	var found []string
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "internal" || entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err == nil && file.Name.Name != "main" {
			found = append(found, withInternalTypes(file)...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(found, "solver.Region") {
		t.Errorf("solver.Region, which has internal types, is not among %v", found)
	}
	for _, name := range found {
		if !slices.Contains(releasedWithInternalTypes, name) {
			t.Errorf("%s mentions an internal type", name)
		}
	}
}

// withInternalTypes names the exported functions and types whose signatures, fields or
// methods mention an internal package. An alias gives a type a public name, so it passes.
func withInternalTypes(file *ast.File) (names []string) {
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		internal[name] = strings.Contains(imported, "/internal/")
	}
	inspect := func(owner string, node ast.Node) {
		ast.Inspect(node, func(n ast.Node) bool {
			if selector, ok := n.(*ast.SelectorExpr); ok && internal[firstName(selector)] && ast.IsExported(owner) {
				names = append(names, file.Name.Name+"."+owner)
			}
			return true
		})
	}
	ast.FileExports(file)
	ast.Inspect(file, func(n ast.Node) bool {
		switch d := n.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				inspect(d.Name.Name, d.Type)
			} else {
				inspect(firstName(d.Recv.List[0].Type), d.Type)
			}
			return false
		case *ast.TypeSpec:
			if !d.Assign.IsValid() {
				inspect(d.Name.Name, d.Type)
			}
		}
		return true
	})
	return names
}

func firstName(e ast.Expr) string {
	for n := range ast.Preorder(e) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
