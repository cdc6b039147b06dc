package cases

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/propose"
	"eqtree/internal/exact"
)

// A truth is a value in three-valued logic.
type truth int8

const no, open, yes truth = -1, 0, 1

func truthIf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// A Witness is a point of the domain, with the values that put it there.
type Witness struct {
	Values []*big.Rat // of the spec's variables
	Bools  []bool
}

// A Search splits cases on comparisons, Booleans and integers until each case
// makes the assumptions false or its rows contradictory. It belongs to one
// goroutine.
//
// A refutation is the set of the levels of the splits that it rests on, and nil
// is none. One that does not rest on the last split serves for its other case too.
type Search struct {
	*Domain
	// Cell holds the rows of the current case, over all columns.
	Cell *cell.Cell

	ctx       context.Context
	truths    []truth
	levels    []int // of each leaf that has a truth
	rowLevels []int // of each row that a split has pushed
	baseRows  int
	depth     int
	thorough  bool
	witness   *Witness
	chooser   chooser
	corners   *propose.Corners // of a span, once it has been asked
}

// NewSearch returns a search in d.
func (d *Domain) NewSearch(ctx context.Context) *Search {
	n := len(d.gates)
	return &Search{Domain: d, Cell: cell.New(ctx, len(d.box)), ctx: ctx, truths: make([]truth, n), levels: make([]int, n)}
}

// Misses reports whether it is proved that no point of the domain lies in the
// shape, whatever the outputs are. It may give up where that is a close call.
func (s *Search) Misses(shape cell.Shape) bool { return !s.recalls(shape) && s.run(shape, nil, false) }

// Find returns a point of the domain in a shape on which the network has the
// given raw outputs, or proves that there is none. It does neither only if the
// context has ended.
func (s *Search) Find(shape cell.Shape, outputs []cell.Affine) (witness *Witness, empty bool) {
	var ties []cell.Row
	for i := range outputs {
		if v := s.spec.Raw(i); s.axes[v].mentioned {
			output := cell.Widen(s.beyond(v, new(big.Rat)).Exact(), len(s.box))
			gap := cell.NewAffine(output.Sub(cell.Widen(outputs[i].Exact(), len(s.box))))
			ties = append(ties, cell.Row{Form: gap}, cell.Row{Form: gap, Negated: true})
		}
	}
	empty = s.run(shape, ties, true)
	return s.witness, empty
}

func (s *Search) run(shape cell.Shape, ties []cell.Row, thorough bool) bool {
	if s.thorough, s.witness = thorough, nil; !s.load(shape, ties) {
		return true
	}
	if s.span != nil {
		return s.refuteInSpan()
	} else if unions, ok := s.unions(); ok && !thorough {
		return s.excludesAll(unions)
	}
	s.baseRows = len(s.Cell.Shape().Rows)
	s.evaluate()
	return s.refute() != nil
}

// load makes the cell the shape with the domain's rows and the ties, unless it proves that empty.
func (s *Search) load(shape cell.Shape, ties []cell.Row) bool {
	s.Cell.Load(cell.Shape{Rows: shape.Rows, Box: slices.Concat(shape.Box, s.box[s.Columns:])})
	for _, r := range slices.Concat(s.rows, ties) {
		if s.Cell.ClearlyExcludes(r) { // the second half of an equation is always a tie
			return false
		}
		s.Cell.Push(r)
	}
	return true
}

// refute refutes the current case, whose gates have been evaluated.
func (s *Search) refute() *big.Int {
	if s.ctx.Err() != nil {
		return nil
	}
	switch s.truth(s.root) {
	case no:
		return s.blameGates()
	case open:
		l := s.choose()
		return s.either(func() *big.Int { return s.assume(l) }, func() *big.Int { return s.assume(l.not()) })
	}
	if v, floor := s.chooseInteger(); floor != nil {
		return s.splitInteger(v, floor)
	}
	if !s.thorough {
		s.remember(s.Cell.Sample())
		return nil
	}
	point, empty := s.Cell.Point()
	if empty {
		return s.blameRows()
	} else if point == nil {
		return nil
	}
	for _, v := range s.integers {
		if x := s.value(v, point); !x.IsInt() {
			return s.splitInteger(v, exact.Floor(x))
		}
	}
	s.record(point)
	return nil
}

// either refutes two cases that cover the current one.
func (s *Search) either(first, second func() *big.Int) *big.Int {
	s.depth++
	defer func() { s.depth-- }()
	a := first()
	if a == nil || a.Bit(s.depth) == 0 {
		return a
	}
	b := second()
	if b == nil || b.Bit(s.depth) == 0 {
		return b
	}
	return a.SetBit(a.Or(a, b), s.depth, 0)
}

func (s *Search) splitInteger(v int, floor *big.Int) *big.Int {
	below := cell.Positive(s.beyond(v, new(big.Rat).SetInt(floor))).Not()
	above := cell.Negative(s.beyond(v, new(big.Rat).SetInt(floor.Add(floor, big.NewInt(1))))).Not()
	return s.either(func() *big.Int { return s.within(below) }, func() *big.Int { return s.within(above) })
}

// assume refutes the case in which an open leaf's literal is true.
func (s *Search) assume(l literal) *big.Int {
	g := l.gate()
	row := cell.Positive(s.gates[g].form)
	s.truths[g], s.levels[g] = yes, s.depth
	if l.negated() {
		s.truths[g], row = no, row.Not()
	}
	defer func() { s.truths[g] = open }()
	if s.evaluate(); row.Form == nil || s.truth(s.root) == no {
		return s.refute()
	}
	return s.within(row)
}

// within refutes the case in which the row holds.
func (s *Search) within(r cell.Row) *big.Int {
	s.rowLevels = append(s.rowLevels, s.depth)
	defer func() { s.rowLevels = s.rowLevels[:len(s.rowLevels)-1] }()
	if s.Cell.Excludes(r) {
		blame := s.blameRows()
		return blame.SetBit(blame, s.depth, 1)
	}
	s.Cell.Push(r)
	defer s.Cell.Pop()
	s.evaluate()
	return s.refute()
}

func (s *Search) truth(l literal) truth { return truthOf(s.truths, l) }

func truthOf(truths []truth, l literal) truth {
	if l.negated() {
		return -truths[l.gate()]
	}
	return truths[l.gate()]
}

func (s *Search) evaluate() { s.propagate(s.truths) }

// propagate gives each gate the truth that it has whatever the open leaves are.
func (d *Domain) propagate(truths []truth) {
	for i := range d.gates {
		if g := &d.gates[i]; !g.leaf {
			truths[i] = g.truthWith(g.count(truths))
		}
	}
}

// truthWith returns the gate's truth if so many arguments are true, and so many not false.
func (g *gate) truthWith(sure, possible int) truth {
	switch {
	case sure >= g.need:
		return yes
	case possible < g.need:
		return no
	}
	return open
}

// evaluate returns the gate's truth, and asks for those of its arguments until it knows.
func (g *gate) evaluate(ask func(literal) truth) truth {
	sure, possible := 0, len(g.args)
	for k := 0; k < len(g.args) && g.truthWith(sure, possible) == open; k++ {
		if t := ask(g.args[k]); t == yes {
			sure++
		} else if t == no {
			possible--
		}
	}
	return g.truthWith(sure, possible)
}

// count returns how many arguments are true, and how many are not false.
func (g *gate) count(truths []truth) (sure, possible int) {
	for _, arg := range g.args {
		if t := truthOf(truths, arg); t != no {
			possible++
			sure += int(t)
		}
	}
	return sure, possible
}

// blameGates returns the levels of enough leaves to make the root false.
func (s *Search) blameGates() *big.Int {
	blame, needed := new(big.Int), make([]bool, len(s.gates))
	needed[s.root.gate()] = true
	for i, g := range slices.Backward(s.gates) {
		if !needed[i] {
			continue
		}
		if g.leaf {
			blame.SetBit(blame, s.levels[i], 1)
		}
		enough := g.need
		if s.truths[i] == no {
			enough = len(g.args) - g.need + 1
		}
		for _, arg := range g.args {
			if enough > 0 && s.truth(arg) == s.truths[i] {
				needed[arg.gate()] = true
				enough--
			}
		}
	}
	return blame
}

// blameRows returns the levels of the rows that the cell's last proof used.
func (s *Search) blameRows() *big.Int {
	blame := new(big.Int)
	for _, i := range s.Cell.Blamed {
		if i >= s.baseRows {
			blame.SetBit(blame, s.rowLevels[i-s.baseRows], 1)
		}
	}
	return blame
}

func (s *Search) record(point []big.Int) {
	s.witness = &Witness{Bools: make([]bool, len(s.spec.Bools))}
	for v := range s.axes {
		s.witness.Values = append(s.witness.Values, s.value(v, point))
	}
	for n, l := range s.bools {
		s.witness.Bools[n] = s.truth(l) == yes
	}
}
