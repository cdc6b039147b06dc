package flow

import (
	"slices"

	"eqtree/internal/plant"
	"eqtree/internal/zonotope"
)

// A truth is that of a condition over a set of states.
type truth int8

const (
	no truth = iota
	yes
	maybe
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// logic is what an evaluator knows of conditions.
//
// To assume a comparison is to take it for decided, and to record a cut: a form that is not
// negative at the states that are left. Cuts narrow the set only once the step is over. A fork
// is an assumption that a script makes, and the step is run again for the other side.
type logic struct {
	truths []truth
	cuts   []zonotope.Form
	script []bool
	used   int // of the script
}

func (e *evaluator) setTruth(id int, t truth) { e.truths[id], e.stamps[id] = t, e.now }

// An open count is remembered only until the next assumption, with a stamp of its own.
func (e *evaluator) openStamp() int { return -(e.now<<16 + len(e.cuts)) }

func (e *evaluator) truth(id int) truth {
	n := &e.Nodes[id]
	switch {
	case e.stamps[id] == e.now, e.stamps[id] == e.openStamp():
	case n.Op == plant.Positive:
		z := e.value(n.Args[0])
		if e.setTruth(id, maybe); z.Lower > 0 || z.Upper <= 0 {
			e.truths[id] = truthOf(z.Lower > 0)
		}
	default:
		if e.setTruth(id, e.count(n)); e.truths[id] == maybe {
			e.stamps[id] = e.openStamp()
		}
	}
	return e.truths[id]
}

// count stops at the argument that settles it, as the later ones may need the network.
func (e *evaluator) count(n *plant.Node) truth {
	least, most := 0, len(n.Args)
	for k := 0; ; k++ {
		switch {
		case least > n.Most || most < n.N:
			return no
		case least >= n.N && most <= n.Most:
			return yes
		case k == len(n.Args):
			return maybe
		}
		if t := e.truth(n.Args[k]); t == yes {
			least++
		} else if t == no {
			most--
		}
	}
}

// forced returns what all open arguments of a count must be, for it to have a truth.
func (e *evaluator) forced(n *plant.Node, want bool) truth {
	least, most := 0, 0
	for _, arg := range n.Args {
		t := e.truth(arg)
		least, most = least+int(truthOf(t == yes)), most+int(truthOf(t != no))
	}
	switch {
	case want && most == n.N, !want && least >= n.N && most == n.Most+1:
		return yes
	case want && least == n.Most, !want && most <= n.Most && least == n.N-1:
		return no
	}
	return maybe
}

// implied visits the open conditions that must have some truth, for an open one to have that
// which is wanted. It begins with that one.
func (e *evaluator) implied(id int, want bool, visit func(id int, holds bool)) {
	n := &e.Nodes[id]
	all := maybe
	if n.Op == plant.Count {
		all = e.forced(n, want)
	}
	open := slices.DeleteFunc(slices.Clone(n.Args), func(arg int) bool { return all == maybe || e.truth(arg) != maybe })
	visit(id, want)
	for _, arg := range open {
		e.implied(arg, all == yes, visit)
	}
}

// cut returns the form that is not negative where a comparison has a truth.
func (e *evaluator) cut(comparison int, holds bool) zonotope.Form {
	z := &e.values[e.Nodes[comparison].Args[0]].Form
	if holds {
		return *z
	}
	return e.space.Combine(-1, z, 0, z)
}

// assume keeps the states at which a condition has a truth, and reports whether there may be any.
func (e *evaluator) assume(id int, want bool) (possible bool) {
	if t := e.truth(id); t != maybe {
		return t == truthOf(want)
	}
	possible = true
	e.implied(id, want, func(id int, holds bool) {
		if e.stamps[id] == e.now && e.truths[id] != maybe {
			possible = possible && e.truths[id] == truthOf(holds)
		} else if e.setTruth(id, truthOf(holds)); e.Nodes[id].Op == plant.Positive {
			e.cuts = append(e.cuts, e.cut(id, holds))
			e.narrow(e.Nodes[id].Args[0], holds)
		}
	})
	return possible
}

// narrow takes the sign of a node into its interval, and into that of the one node that it shifts.
func (e *evaluator) narrow(id int, positive bool) {
	z, n := &e.values[id], &e.Nodes[id]
	if positive {
		z.Lower = min(max(z.Lower, 0), z.Upper)
	} else {
		z.Upper = max(min(z.Upper, 0), z.Lower)
	}
	if n.Op == plant.Sum && len(n.Args) == 1 && n.Weights[0].Range.Magnitude() == 1 && n.Weights[0].Range.Width() == 0 {
		x := &e.values[n.Args[0]]
		if both := x.Meet(n.Weights[0].Range.TightTimes(z.TightPlus(n.Bias.Range.Negated()))); both.Lower <= both.Upper {
			x.Interval = both
		}
	}
}

// decide forks at the comparisons of states that leave a condition open.
func (e *evaluator) decide(id int) {
	switch n := &e.Nodes[id]; {
	case !n.OnStates || e.truth(id) != maybe:
	case n.Op == plant.Positive:
		if e.used == len(e.script) {
			e.script = append(e.script, false)
		}
		e.used++
		e.space.Convict(&e.values[n.Args[0]].Form, forkBlame)
		e.assume(id, e.script[e.used-1])
	default:
		for k := 0; k < len(n.Args) && e.truth(id) == maybe; k++ {
			e.decide(n.Args[k])
		}
	}
}

// What a fork and an open comparison count for, beside an error of a whole radius.
const forkBlame, doubtBlame = 0.05, 0.1

// surely reports whether a condition has a truth at all the states. If its comparisons do not
// show that one by one, it looks whether the opposite would leave any state.
func (e *evaluator) surely(id int, want bool) bool {
	n := &e.Nodes[id]
	if t := e.truth(id); t != maybe {
		return t == truthOf(want)
	}
	if n.Op == plant.Count {
		if all := e.forced(n, want); all != maybe {
			return !slices.ContainsFunc(n.Args, func(arg int) bool { return e.truth(arg) == maybe && !e.surely(arg, all == yes) })
		}
	}
	cuts := slices.Clone(e.cuts)
	e.implied(id, !want, func(id int, holds bool) {
		if e.Nodes[id].Op == plant.Positive {
			cuts = append(cuts, e.cut(id, holds))
		}
	})
	return len(cuts) > 1 && e.space.Excludes(cuts)
}

// blameDoubt blames the comparisons that leave a condition open.
func (e *evaluator) blameDoubt(id int) {
	for _, part := range e.Cone(func(n *plant.Node) bool { return n.Op == plant.Count }, id) {
		if n := &e.Nodes[part]; n.Op == plant.Positive && e.stamps[part] == e.now && e.truths[part] == maybe {
			e.space.Convict(&e.values[n.Args[0]].Form, doubtBlame)
		}
	}
}
