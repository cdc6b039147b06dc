package search

import "eqtree/internal/bounds"

// This file attacks a node before it is bounded. Bounds cost the cube of the number of
// open units, and a gradient step only as much as the network has weights.

// A probe climbs in at most so many alternatives of the formula.
const mostProbes = 16

// crowd returns how many open units a node may have. With more it is crowded: it is attacked
// first, and on the whole function.
func crowd(s *bounds.System) int { return min(512, 1<<16/max(s.Inputs, 1)) }

// bound bounds a node, unless it is a crowded root in which a probe finds a solution.
func (w *worker) bound(n *node, from, into *bounds.Net) bounds.Outcome {
	if n.depth > 0 || n.crowded {
		return w.bounder.Bound(&n.Node, from, into)
	}
	if outcome := w.bounder.BoundUpTo(crowd(w.system), &n.Node, from, into); outcome != bounds.Crowded {
		return outcome
	}
	n.crowded = true
	if w.probe(n.clone(), firstSteps); w.finished() {
		return bounds.Overflow
	}
	return w.bounder.Bound(&n.Node, from, into)
}

// probe climbs in n, and in the alternatives that its points come closest to.
func (w *worker) probe(n *node, steps int) {
	if w.wholeClimber == nil {
		w.wholeClimber = bounds.NewWholeClimber(w.system, func() bool { return w.stopped() })
	}
	defer func(usual *bounds.Climber) { w.climber = usual }(w.climber)
	w.climber = w.wholeClimber
	for i := range w.point {
		w.point[i] = n.Box.At(i).Middle()
	}
	stack := []*node{n}
	for climbs, visits := 0, 0; len(stack) > 0 && climbs < mostProbes && visits < 4*mostProbes && !w.finished(); visits++ {
		if n, stack = stack[len(stack)-1], stack[:len(stack)-1]; !w.propagate(n) {
			continue
		}
		for i, x := range w.point {
			w.point[i] = n.Box.At(i).Clamp(x)
		}
		if w.climber.Aim(&n.Node); w.climber.Climb(w.point, 0, w.rng) < 0 {
			if climbs++; w.climber.Climb(w.point, steps, w.rng) < 0 {
				continue
			}
		}
		literal, open, missed := w.chooseLiteral(n)
		if !missed {
			w.tryNear(n, true)
		}
		if open {
			second := n.fork()
			n.decide(literal)
			second.decide(literal.Not())
			stack = append(stack, second, n)
		}
	}
}
