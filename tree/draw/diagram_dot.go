package draw

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"eqtree/internal/style"
)

// writeDOT writes the diagram for Graphviz.
func (d *diagram) writeDOT(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph tree {\n  graph [ordering=out, fontname=Helvetica, fontsize=11, label=%s];\n", dotLabel(d.caption))
	fmt.Fprint(out, "  node [shape=box, fontname=Helvetica, fontsize=12];\n  edge [fontname=Helvetica, fontsize=10];\n")
	count := 0
	var write func(b *box)
	write = func(b *box) {
		if ctx.Err() != nil {
			return
		}
		id := count
		count++
		outline := [...]string{ruleBox: "filled", leafBox: "filled,rounded", foldedBox: "filled,dotted", deadBox: "filled,dashed"}[b.kind]
		fmt.Fprintf(out, "  n%d [label=%s, style=%q, fillcolor=%q, color=%q, fontcolor=%[5]q];\n", id, dotLabel(slices.Concat(b.lines, each(b.mix, func(p portion) string { return p.text }), b.notes)), outline, style.Hex(b.fill), style.Hex(b.ink()))
		for answer, child := range b.branches {
			stroke := "solid"
			if child.kind == deadBox {
				stroke = "dashed"
			} else if child.share > 0 {
				stroke += fmt.Sprintf(", penwidth=%.1f", child.stroke())
			}
			fmt.Fprintf(out, "  n%d -> n%d [label=\" %s\", style=%s, color=%q];\n", id, count, answer, stroke, style.Hex(child.ink()))
			write(child)
		}
	}
	write(d.root)
	fmt.Fprint(out, "}\n")
	return cmp.Or(ctx.Err(), out.Flush())
}

// branches yields a rule's children with the words on their arrows.
func (b *box) branches(yield func(answer string, child *box) bool) {
	if b.kind == ruleBox && yield("yes", b.then) {
		yield("no", b.otherwise)
	}
}

// dotEscapes also covers the ampersand, since Graphviz reads entities in any label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotLabel writes lines as one label. Graphviz limits the length of a string, but
// joins several.
func dotLabel(lines []string) string {
	const linesPerString = 16
	var label strings.Builder
	for i, line := range lines {
		if i > 0 {
			label.WriteString(`\n`)
		}
		if i > 0 && i%linesPerString == 0 {
			label.WriteString(`" + "`)
		}
		label.WriteString(dotEscapes.Replace(line))
	}
	return `"` + label.String() + `"`
}
