package best

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/solver"
)

// A subdomain is the part of the domain below a path of rules. It answers exactly, and counts its
// work in ordinary questions to the solver. How often the solver needs exact
// arithmetic depends on the CPU, so ties are told by exact answers instead.
type subdomain struct {
	*catalog
	solver *solver.Region
	// dense is set for formulas on a convex domain. The network is continuous, so
	// a formula that is right on a dense part of a convex cell is right on all of
	// it. A rule then splits only where it has both strict signs, which keeps each
	// cell as thick as the domain, and points on a plane may go either way.
	dense bool
	path  []linear.Row
	taken []side // by rule: the side that the path is on
	ties  tieFinder
	work  int64 // what is left
}

type side uint8

const (
	thenSide side = 1 << iota
	elseSide
	bothSides = thenSide | elseSide
)

// nearness is the share of its norm by which a rule must pass or miss a subdomain not
// to be charged as a tie.
const nearness = 0x1p-34

// spent reports whether the work is used up or the context has ended. Answers
// since it was last false mean nothing.
func (s *subdomain) spent() bool { return s.work <= 0 || s.exactly.Err() != nil }

// sides tells where the subdomain lies.
func (s *subdomain) sides(rule int) side {
	switch {
	case s.taken[rule] != 0:
		return s.taken[rule]
	case !s.admits(rule, 1, true):
		return elseSide
	case !s.admits(rule, -1, s.dense):
		return thenSide
	}
	return bothSides
}

// admits reports whether sign times a rule is positive, or unless strict zero,
// anywhere on the subdomain.
func (s *subdomain) admits(rule int, sign float64, strict bool) bool {
	row := linear.Row{Form: s.form(rule), Sign: sign, Strict: strict}
	width := int64(len(row.Form.Floats))
	s.work--
	if tied := s.ties.find(s.path, row); tied != nil {
		if s.work -= width << len(tied) / 16; contradict(tied) {
			return false
		}
	}
	if s.solver.Admits(linear.Row{Form: s.shifted(rule, -sign), Sign: sign, Strict: true}) {
		return true
	}
	if s.work--; !s.solver.Admits(linear.Row{Form: s.shifted(rule, sign), Sign: sign}) {
		return false
	}
	s.work -= 10 + width*width*width/10
	return s.work > 0 && s.solver.Admits(row)
}

// shifted returns a rule's form with a little added or taken away.
func (c *catalog) shifted(rule int, sign float64) *linear.Form {
	cached := &c.rules[rule].shifted[int(sign+1)/2]
	if *cached == nil {
		f := c.form(rule)
		// Whatever the floats are, the shift is finite and has the right sign.
		shift, last := sign*min(f.Norm()*nearness, math.MaxFloat64), len(f.Floats)-1
		floats := slices.Clone(f.Floats)
		floats[last] += shift
		*cached = linear.Lazy(floats, (f.Radius+math.Abs(floats[last])*linear.Epsilon)*linear.Inflate, func() exact.Vector {
			opposite := make([]*big.Rat, len(floats))
			opposite[last] = new(big.Rat).SetFloat64(-shift)
			return f.Exact().Sub(exact.NewVector(opposite))
		})
	}
	return *cached
}

// split announces a rule that has both sides, which may then be entered in turn.
func (s *subdomain) split(rule int) {
	s.work--
	s.solver.Split(s.form(rule))
}

func (s *subdomain) enter(rule int, then bool) {
	s.solver.Enter(s.form(rule), then)
	s.path, s.taken[rule] = append(s.path, linear.Side(s.form(rule), then)), elseSide
	if then {
		s.taken[rule] = thenSide
	}
}

func (s *subdomain) leave(rule int) {
	s.solver.Pop()
	s.path, s.taken[rule] = s.path[:len(s.path)-1], 0
}
