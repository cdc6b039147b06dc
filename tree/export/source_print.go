package export

import (
	"bufio"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/network"
)

// literal writes a finite number so that all three languages read it as a float.
func literal(v float64) string {
	text := strconv.FormatFloat(v+0, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// hexLiteral is for a C constant whose last bit matters: the standard lets a
// compiler misread a decimal by one ulp.
func hexLiteral(v float64) string { return strconv.FormatFloat(v+0, 'x', -1, 64) }

// A tablePrinter writes the large tables, a line at a time. Its methods return the
// empty string that a template needs, and keep the first error.
type tablePrinter struct {
	ctx     context.Context
	out     *bufio.Writer
	literal bool // C initialisers, as opposed to numbers between spaces
	line    []byte
	err     error
}

func (p *tablePrinter) add(v float64) {
	if len(p.line) > 0 && p.line[len(p.line)-1] != '{' {
		p.syntax(",")
		p.line = append(p.line, ' ')
	}
	switch {
	case math.IsInf(v, 0) && p.literal: // any sum with it is not finite, whatever its sign
		p.line = append(p.line, "HUGE_VAL"...)
	case v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32:
		p.line = strconv.AppendInt(p.line, int64(v), 10)
	default:
		p.line = strconv.AppendFloat(p.line, v, 'g', -1, 64)
	}
}

func (p *tablePrinter) syntax(text string) {
	if p.literal {
		p.line = append(p.line, text...)
	}
}

func (p *tablePrinter) endLine() {
	p.syntax(",")
	if _, p.err = p.out.Write(append(p.line, '\n')); p.err == nil {
		p.err = p.ctx.Err()
	}
	p.line = p.line[:0]
}

// lines writes values, perLine to a line.
func (p *tablePrinter) lines(values []float64, perLine int) {
	for line := range slices.Chunk(values, perLine) {
		if p.err != nil {
			return
		}
		for _, v := range line {
			p.add(v)
		}
		p.endLine()
	}
}

func (p *tablePrinter) rules(t *tables) string {
	for i := 0; i < len(t.children) && p.err == nil; i++ {
		p.syntax("{{")
		for _, v := range t.rule(i) {
			p.add(v)
		}
		p.syntax("}")
		p.add(float64(t.children[i][0]))
		p.add(float64(t.children[i][1]))
		p.syntax("}")
		p.endLine()
	}
	return ""
}

func (p *tablePrinter) leaves(t *tables) string {
	p.lines(t.leaves, t.stride)
	return ""
}

func (p *tablePrinter) starts(g *grid) string {
	values := make([]float64, len(g.Starts))
	for i, node := range g.Starts {
		values[i] = float64(node)
	}
	p.lines(values, 12)
	return ""
}

// weights writes, for each layer, its biases, its slopes, and the weights out of
// each input. In that order an input of zero, as most are after a ReLU, is skipped.
func (p *tablePrinter) weights(net *network.Network) string {
	const perLine = 4
	for _, l := range net.Layers {
		p.lines(l.Bias, perLine)
		column := slices.Repeat([]float64{1}, l.Out)
		copy(column, l.Slopes)
		p.lines(column, perLine)
		for j := range l.In {
			for i := range column {
				column[i] = l.Row(i)[j]
			}
			p.lines(column, perLine)
		}
	}
	return ""
}
