package simplified

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/exact"
	"eqtree/network"
)

// Validate reports why s is not a well-formed graph with finite weights.
func (s *Source) Validate() error {
	const mostInputs = 1 << 20 // each takes memory, even if nothing mentions it
	if s.Inputs < 1 || s.Inputs > mostInputs || len(s.Outputs) < 1 {
		return fmt.Errorf("the network has %d inputs and %d outputs", s.Inputs, len(s.Outputs))
	}
	for i, u := range s.Units {
		if !slices.Contains(Kinds, u.Kind) {
			return fmt.Errorf("unit %d is of the unknown kind %.20q", i, u.Kind)
		}
		if !u.takesParameter() || !u.Of.isOver(s.Inputs+i) || !u.Times.isOver(s.Inputs+i) {
			return fmt.Errorf("unit %d is malformed", i)
		}
	}
	for i, y := range s.Outputs {
		if !y.isOver(s.Inputs + len(s.Units)) {
			return fmt.Errorf("output %d is malformed", i)
		}
	}
	// The final step has the rules of any network's.
	n := len(s.Outputs)
	last := network.Layer{In: 1, Out: n, Weights: make([]float64, n), Bias: make([]float64, n)}
	return (&network.Network{Layers: []network.Layer{last}, Final: s.Final, Scale: s.Scale, Offset: s.Offset}).Validate()
}

func (u *Unit) takesParameter() bool {
	switch p := u.Parameter; u.Kind {
	case Hinge:
		return isFinite(p)
	case Power:
		return p != 0 && p == math.Trunc(p) && math.Abs(p) <= MaxExponent
	default:
		return p == 0
	}
}

func (s *Sum) isOver(columns int) bool {
	previous := -1
	for _, column := range s.Columns {
		if column <= previous {
			return false
		}
		previous = column
	}
	return previous < columns && len(s.Weights) == len(s.Columns) && isFinite(s.Bias) &&
		!slices.ContainsFunc(s.Weights, func(w float64) bool { return w == 0 || !isFinite(w) })
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// isModerate limits a tree's numbers, so that products and quotients of two are normal floats.
func isModerate(v float64) bool { return v == 0 || 1e-100 <= math.Abs(v) && math.Abs(v) <= 1e100 }

// Validate reports why t is not a well-formed tree of that source. It says nothing of
// whether its claims are true.
func (t *Tree) Validate(s *Source) error {
	if len(t.Lower) != len(t.Upper) || t.Lower != nil && (len(t.Lower) != len(s.Outputs) || s.Final == network.Argmax) {
		return errors.New("its limits do not fit its outputs")
	}
	for i, lower := range t.Lower {
		if !(lower <= t.Upper[i]) || math.IsInf(lower, 1) || math.IsInf(t.Upper[i], -1) {
			return fmt.Errorf("the limits of output %d hold no number", i)
		}
		if isFinite(lower) && !isModerate(lower) || isFinite(t.Upper[i]) && !isModerate(t.Upper[i]) {
			return fmt.Errorf("a limit of output %d is of an extreme size", i)
		}
	}
	if t.Agreeing < 0 || t.Agreeing > t.Points {
		return errors.New("its counts of points contradict each other")
	}
	index, unvisited := 0, t.Points
	for n := range t.Root.Walk() {
		if err := n.validate(s); err != nil {
			return fmt.Errorf("node %d: %w", index, err)
		}
		if index++; n.IsLeaf() {
			if unvisited -= n.Visits; unvisited < 0 {
				return errors.New("its leaves have more visits than there were points")
			}
		}
	}
	return nil
}

func (n *Node) validate(s *Source) error {
	forms := n.Formula
	switch argmax := s.Final == network.Argmax; {
	case (n.Then == nil) != (n.Else == nil):
		return errors.New("a rule lacks a side")
	case !n.IsLeaf():
		forms = []Form{n.Rule}
	case argmax && (n.Action < 0 || n.Action >= len(s.Outputs) || forms != nil):
		return errors.New("the leaf is none of the actions")
	case !argmax && (n.Action != -1 || len(forms) != len(s.Outputs)):
		return errors.New("the leaf has not one formula for each output")
	case !(n.Bound >= 0 && n.Seen >= 0 && isFinite(n.Seen) && n.Visits >= 0):
		return errors.New("its bound, its largest error or its visits are out of range")
	}
	for _, form := range forms {
		if err := form.validate(s.Inputs); err != nil {
			return err
		}
	}
	return nil
}

func (f Form) validate(inputs int) error {
	if len(f) != inputs+1 || slices.Contains(f, nil) {
		return errors.New("a form has not one coefficient for each input, and a constant")
	}
	for _, c := range f {
		if v, _ := c.Float64(); !isModerate(v) || exact.Shortest(v).Cmp(c) != 0 {
			return errors.New("a coefficient is not the shortest decimal of a float64, or is of an extreme size")
		}
	}
	return nil
}
