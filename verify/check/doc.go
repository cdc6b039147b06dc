// Package check proves that a tree file equals its network on a whole domain, or if
// the tree is simplified, that it stays within its bounds of it. It shares no search
// or geometry with the builder or the bounds engine, and believes nothing that they
// stored. docs/check.md states what is proved and what is trusted.
//
// # The proof of an exact tree
//
// The checker walks the tree depth first. It keeps the cell of the linear assumptions and
// the rules on the path.
//
//  1. It proves, layer by layer, which units have one sign on the cell. The patterns in the
//     file only say what the rules and formulas are, and are never taken as facts.
//  2. At a leaf it splits on the units that are still undecided, into regions on which the
//     network is affine. It stops early where linear bounds on those units show that the
//     leaf's action wins, or that the outputs are clipped as the leaf says.
//  3. On each region it proves that no other score wins, or that no output is above or
//     below the formula.
//  4. Where that fails, it proves that no point of the domain lies there, by splitting cases
//     on comparisons, Booleans and integers. A case that survives gives the differing input.
//     No clauses are learnt, so a hard Boolean puzzle takes exponential time.
//
// Each geometric step claims that some inequalities have no common point. Its certificate is
// a list of non-negative multipliers under which they add up to a contradiction. A float
// simplex proposes them, and the rows are added up under error bounds. If the margin is too
// thin, as at exact ties and on cells that contain a whole line, an exact simplex proposes
// integers, and nothing is rounded.
//
// Some domains have a quicker way:
//
//   - If all inputs are discrete, the list of points takes the place of the cell.
//   - If some are, the tree is proved once for each combination of their values.
//   - A comparison or alternative with one truth on a cell is dropped for its whole subtree.
//   - Where a box around the cell meets few of many sides, the box replaces the others.
//   - With many inputs and a narrow first layer, that layer's sums become the coordinates.
//
// # The proof of a simplified tree
//
// Each leaf's error is written as one graph, and the leaf is halved into parts until each
// is within the bound.
//
//  1. A leaf is often a thin, slanted strip, so its own rules replace inputs as coordinates
//     where that shrinks the box around it. The change is exact.
//  2. A forward pass puts each unit between two parallel lines. A backward pass substitutes
//     those, which bounds the error by an affine function and a remainder.
//  3. A linear program maximizes that function over the part, with a certificate as above.
//  4. The part with the highest bound is halved, along the coordinate that adds most to its
//     remainder. The point where a bound peaks is tried as a counterexample.
//
// Simplifying runs the same prover, and stores its choices in the file. The check replays
// them, and searches on where they fall short.
//
// # The trusted files
//
// Either kind of tree relies on about 3,300 lines here and in internal/checker:
//
//	cell                                     confirms certificates, and keeps the rows
//	cases, without choose*.go                the assumptions, and their case splits
//	check.go, explain.go, mismatch           the file's structure, the model, the differing input
//	layers.go, derive.go                     exact trees: the network's forms
//	state.go, walk.go, run.go, points.go     exact trees: covering every leaf and region
//	bound.go, gates.go                       exact trees: proving a leaf by bounds
//	enclose                                  simplified trees: the lines around each unit
//	distance, without choose.go              simplified trees: bounding the error
//	simplified.go                            simplified trees: covering every leaf
//
// Package propose and the files named choose*.go only make suggestions. A fault there can
// cost time or the answer, but cannot make a wrong tree pass. imports_test.go lists what the
// checker shares with the rest of eqtree.
//
// The tests flip signs, swap children, drop slivers one ulp wide, move ties and lower bounds,
// always under valid checksums. To run more of them:
//
//	go test ./verify/check -seeds 5000
package check
