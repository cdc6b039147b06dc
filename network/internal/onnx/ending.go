package onnx

import (
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network"
)

// An ending is the graph's output in the terms of a network.
type ending struct {
	raw           []*expr.Value
	kind          network.Final
	scale, offset []float64
	labels        string // what the actions stand for, unless that is their index
	logarithms    bool   // the outputs are one LogSoftmax, left as a curve
}

func (e ending) hasStepOf(other ending) bool {
	return e.kind == other.kind && e.labels == other.labels && slices.Equal(e.scale, other.scale) && slices.Equal(e.offset, other.offset)
}

// ending returns one sample of an output that holds a batch of them.
func (p *pass) ending(v *value, sample, batch int, next network.Final) ending {
	y := v.block(sample, v.count()/batch)
	if y.isConstant() {
		refuse("the output %q does not depend on the input; choose the action with --outputs, or export it as the first output", y.name)
	}
	if len(y.finals) == 0 {
		return ending{raw: y.variables, kind: network.None}
	}
	for _, f := range y.finals {
		if f.kind == network.Argmax && len(y.finals) > 1 {
			refuse("the output %q holds more than one result of %s, but an action is supported only as the whole output; "+
				"export one head at a time, for one sample", y.name, f.origin.label())
		}
	}
	first := y.finals[0]
	shared := y.allFinals(func(f final) bool { return f.kind == first.kind && (f.scores == nil || f.step == first.step) })
	logarithms := shared && y.allFinals(func(f final) bool { return f.isPlain(logSoftmax) })
	switch {
	case first.kind == network.Argmax:
		return ending{raw: first.scores, kind: network.Argmax, labels: first.describeLabels()}
	case logarithms && (next == network.Argmax || next == network.Softmax):
		return ending{raw: raws(y.finals), kind: network.None} // both steps ignore a term that all scores share
	case !shared, first.kind == logSoftmax, first.kind == logSumExp,
		first.kind == network.Softmax && !sameMembers(raws(y.finals), first.scores):
		// No one final step gives these outputs, so their steps are curves inside.
		return ending{raw: p.outputCall().hidden(y), kind: network.None, logarithms: logarithms}
	}
	e := ending{raw: raws(y.finals), kind: first.kind}
	if !y.allFinals(func(f final) bool { return f.isPlain(first.kind) }) {
		for _, f := range y.finals {
			e.scale, e.offset = append(e.scale, f.scale), append(e.offset, f.offset)
		}
	}
	return e
}

func sameMembers(a, b []*expr.Value) bool {
	surplus := map[*expr.Value]int{}
	for _, v := range a {
		surplus[v]++
	}
	for _, v := range b {
		if surplus[v]--; surplus[v] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}

func (s *step) describeLabels() string {
	names, plain := make([]string, len(s.labels)), s.texts == nil
	for i, label := range s.labels {
		plain = plain && label == float64(i)
		if names[i] = strconv.FormatFloat(label, 'g', -1, 64); s.texts != nil {
			names[i] = strconv.Quote(s.texts[i])
		}
	}
	if plain {
		return ""
	}
	return strings.Join(names, ", ")
}
