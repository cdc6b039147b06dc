// Package invariants reads invariant files and VNN-LIB into one type of formula.
package invariants

import (
	"cmp"
	"fmt"
	"math/big"
)

// A Position is a place in a source. Line and Column count from 1.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column.
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// A Variable is a number that formulas can mention.
type Variable struct {
	Name, Label string
	Integer     bool
	// Lower and Upper enclose the declared range, and are nil where it has no
	// end. They are a summary: Spec.Assumptions state every bound in full.
	Lower, Upper *big.Rat
	// Auxiliary marks a variable that stands for an abs, min or max.
	Auxiliary bool
	// Maximum holds the terms, over earlier variables, whose largest an auxiliary
	// variable is. A minimum is a negated maximum.
	Maximum []Term
	// Derivation marks any other variable that no one declared.
	Derivation *Derivation
	// Definition ties either kind to what it stands for, as far as that is linear. It
	// is the very node that statements contain.
	Definition *Formula
}

// A Statement is one assumption or assert.
type Statement struct {
	Position Position
	Name     string // of an assert, if it has one
	Text     string
	Formula  *Formula
	// Definitions ties an assert's auxiliary variables to what they stand for;
	// it can always be satisfied. An assumption's are part of its Formula.
	Definitions *Formula
	// Premise is the left side of an assert that is an implication, and that a moved
	// point lies in the domain. It is nil for an assert with neither.
	Premise *Formula
	Origin  Origin
	// Temporal is set for an assert with always or eventually. Its Formula is then false,
	// so that code which knows nothing of runs cannot take it to hold.
	Temporal *Temporal

	claim     *Formula // Formula without Definitions
	nonlinear bool
	defines   bool   // it is the definition of an input
	lists     *lists // behind a pointer, so that statements can be compared
}

type lists struct {
	partial []Partial
	cases   []Case
}

// Partial lists the terms that must be defined for the statement to be.
func (s *Statement) Partial() []Partial { return cmp.Or(s.lists, &lists{}).partial }

// Cases lists those of an assert that is a forall.
func (s *Statement) Cases() []Case { return cmp.Or(s.lists, &lists{}).cases }

// A Case is what a forall says for some values of its indices.
type Case struct {
	Indices string // as in "i = 3, j = 4"
	Formula *Formula
}

// A Partial is a root, logarithm or quotient that a statement is computed with, even if it
// cancels. It must be defined on the domain. It serves eqtree's own engines, and may change.
type Partial struct {
	Variable int
	Where    *Formula // if set, it need be defined only there: its moved points are in the domain
}

// Origin tells where a Statement comes from.
type Origin int

// The origins of statements.
const (
	FromSource Origin = iota // an invariant file or a flag
	FromBase                 // Options.Base
	FromModel                // Options.Lower and Options.Upper
	FromVNNLIB               // a VNN-LIB file
)

// A Tensor is a run of inputs or outputs under one name, in row-major order.
type Tensor struct {
	Name, Type  string // as declared, such as X and float32
	Shape       []int
	Output      bool
	First, Size int // among the inputs, or the outputs
}

// A Spec is the joint meaning of some invariant sources for one network.
type Spec struct {
	Inputs, Outputs int
	// Variables lists the inputs, then the raw outputs, then the outputs after
	// a final tanh, sigmoid or softmax with its scale and offset, then the free numbers.
	// The third group is always there, but only asserts mention it, and only
	// under such a final step: otherwise an output's name means its raw value.
	Variables   []Variable
	Partial     []Partial   // of the assumptions, and of the terms from ParseTerm
	Bools       []string    // those in round brackets are copies, for moved points
	Actions     []string    // one name per output under argmax, else nil
	Assumptions []Statement // declared bounds included
	Asserts     []Statement
	// Text states the names and assumptions in the invariant language. Parsing
	// it gives the same domain, and it mentions no file.
	Text string
	// Summary describes the domain in one short line.
	Summary string
	// VNNLIB reports that a VNN-LIB source gave an assert.
	VNNLIB bool
	// Tensors are those that a VNN-LIB 2.0 source declared, in its order.
	Tensors []Tensor
	// Loop is the plant, or nil if the sources describe none. It is no part of the domain.
	Loop *Loop

	scope *scope
}

// Raw returns the index in Variables of raw output i.
func (s *Spec) Raw(i int) int { return s.Inputs + i }

// Output returns the index in Variables of output i after its final step.
func (s *Spec) Output(i int) int { return s.Inputs + s.Outputs + i }

// Chooses returns the condition that argmax picks this output. Ties go to the
// lowest index.
func (s *Spec) Chooses(action int) *Formula {
	return chooses(action, s.Outputs, func(i int) Term { return Var(s.Raw(i)) })
}

func chooses(action, actions int, score func(int) Term) *Formula {
	var wins []*Formula
	for other := range actions {
		if mine, theirs := score(action), score(other); other < action {
			wins = append(wins, Greater(mine, theirs))
		} else if other > action {
			wins = append(wins, AtLeast(mine, theirs))
		}
	}
	return all(wins...)
}

// Domain returns the conjunction of the assumptions. The integrality of
// variables is not part of it.
func (s *Spec) Domain() *Formula {
	all := make([]*Formula, len(s.Assumptions))
	for i, a := range s.Assumptions {
		all[i] = a.Formula
	}
	return And(all...)
}
