package draw

import (
	"slices"
	"strings"

	"eqtree/internal/notation"
	"eqtree/internal/style"
)

// An ending is what all leaves do to their sums last, such as a tanh and a clip. The caption says it once.
type ending struct {
	sums  []string // the name of each output's sum, which is the output's own if nothing follows
	lines []string // "force = 2·tanh(raw(force))"
}

func endingOf(book *notation.Book) (e ending) {
	if book.Actions != nil {
		return e
	}
	// The formula of a leaf that passes on its first input, under the name of a sum.
	standIn, first := *book, make([]float64, len(book.Inputs)+1)
	standIn.Inputs, first[0] = slices.Clone(book.Inputs), 1
	forms := slices.Repeat([][]float64{first}, len(book.Outputs))
	const mark = "\x00" // no name has it
	standIn.Inputs[0] = mark
	for i, line := range standIn.Formula(forms) {
		if name, bare := strings.CutSuffix(line, " = "+mark); bare {
			e.sums = append(e.sums, name)
			continue
		} else if i < len(book.Outputs) {
			e.sums = append(e.sums, "raw("+book.Outputs[i]+")")
			line = strings.Replace(line, mark, e.sums[i], 1)
		}
		e.lines = append(e.lines, style.Typeset(line))
	}
	return e
}

// leaf writes a leaf's sums. One that is too long for a line begins on the next.
func (e ending) leaf(book *notation.Book, forms [][]float64) (texts []string) {
	for i, form := range forms {
		name, sum := e.sums[i]+" =", style.Typeset(book.Affine(form))
		if whole := name + " " + sum; e.lines == nil || len([]rune(whole)) <= boxLineLength {
			texts = append(texts, whole)
		} else {
			texts = append(texts, name, sum)
		}
	}
	return texts
}

func (e ending) remarks() []string {
	if e.lines == nil {
		return nil
	}
	return []string{"At every leaf: " + strings.Join(e.lines, "; ")}
}
