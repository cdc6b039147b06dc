package verify_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify"
)

// A regionPredicate restates a condition over inputs x and raw outputs y in Go.
type regionPredicate func(x, y []*big.Rat) bool

// signOf returns the sign of c[0]·v[0] + c[1]·v[1] + c[2].
func signOf(v []*big.Rat, c ...int64) int {
	return affineAt([]*big.Rat{big.NewRat(c[0], 1), big.NewRat(c[1], 1), big.NewRat(c[2], 1)}, v).Sign()
}

func affineAt(form, x []*big.Rat) *big.Rat {
	sum := new(big.Rat).Set(form[len(x)])
	for i, v := range x {
		sum.Add(sum, new(big.Rat).Mul(form[i], v))
	}
	return sum
}

func inSquare(x, _ []*big.Rat) bool {
	return signOf(x, 1, 0, 2) >= 0 && signOf(x, 1, 0, -2) <= 0 && signOf(x, 0, 1, 2) >= 0 && signOf(x, 0, 1, -2) <= 0
}

func inDiamond(x []*big.Rat, radius int64) bool {
	return signOf(x, 1, 1, -radius) <= 0 && signOf(x, 1, -1, -radius) <= 0 && signOf(x, -1, 1, -radius) <= 0 && signOf(x, -1, -1, -radius) <= 0
}

const squareDomain = "input a in [-2, 2]\ninput b in [-2, 2]\n"

// Each domain narrows the square, unless it is unbounded.
var regionDomains = []struct {
	name, text string
	holds      regionPredicate
}{
	{"square", "", func(_, _ []*big.Rat) bool { return true }},
	{"unbounded", "assume a > -1", func(x, _ []*big.Rat) bool { return signOf(x, 1, 0, 1) > 0 }},
	{"line", "assume a + 3*b == 1", func(x, _ []*big.Rat) bool { return signOf(x, 1, 3, -1) == 0 }},
	{"third", "assume 3*a == 1", func(x, _ []*big.Rat) bool { return signOf(x, 3, 0, -1) == 0 }},
	{"sliver", "assume 0 <= a - b < 1e-14", func(x, _ []*big.Rat) bool { return signOf(x, 1, -1, 0) >= 0 && signOf(x, 1e14, -1e14, -1) < 0 }},
	{"diamond", "assume abs(a) + abs(b) <= 2", func(x, _ []*big.Rat) bool { return inDiamond(x, 2) }},
	{"ring", "assume abs(a) + abs(b) > 1", func(x, _ []*big.Rat) bool { return !inDiamond(x, 1) }},
	{"integer", "input a int in [-2, 2]\ninput b", func(x, _ []*big.Rat) bool { return x[0].IsInt() }},
	{"set", "assume a in {-1, 0.5}", func(x, _ []*big.Rat) bool { return signOf(x, 1, 0, 1) == 0 || signOf(x, 2, 0, -1) == 0 }},
	{"flags", "bool p, q\nassume a > 0 -> p\nassume b >= 1 <-> q\nassume atmost(1, p, q)", func(x, _ []*big.Rat) bool {
		return signOf(x, 1, 0, 0) <= 0 || signOf(x, 0, 1, -1) < 0
	}},
	{"noise", "var n in [0, 1]\nassume a + n <= b", func(x, _ []*big.Rat) bool { return signOf(x, 1, -1, 0) <= 0 }},
	{"outputs", "assume raw(y0) <= raw(y1) + 1", func(_, y []*big.Rat) bool { return signOf(y, 1, -1, -1) <= 0 }},
	{"outputs or inputs", "assume raw(y0) > 0 or a > 1", func(x, y []*big.Rat) bool { return y[0].Sign() > 0 || signOf(x, 1, 0, -1) > 0 }},
}

func regionSpec(t testing.TB, net *network.Network, text string) *invariants.Spec {
	t.Helper()
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset}
	var sources []invariants.Source
	for part := range strings.SplitSeq(text, "\f") {
		sources = append(sources, invariants.Source{Name: "test.inv", Data: []byte(part)})
	}
	spec, err := invariants.Parse(options, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func regionNetwork(seed int, final network.Final) *network.Network {
	net := testkit.Network(testkit.Rand(seed), 2, 4, 3, 2)
	if seed%2 == 1 {
		net = testkit.DegenerateNetwork(testkit.Rand(seed), 2, 4, 3, 2)
	}
	if net.Final = final; final == network.Tanh || final == network.Sigmoid {
		net.Scale, net.Offset = []float64{2, -0.5}, []float64{0, 1}
	}
	return net
}

func regionTree(t *testing.T, net *network.Network, spec *invariants.Spec, compress tree.Compression) *tree.Tree {
	t.Helper()
	built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{Compress: compress, Workers: 1})
	if err != nil && strings.Contains(err.Error(), "leave no input") {
		t.Skip("the network leaves this domain empty")
	} else if err != nil {
		t.Fatal(err)
	}
	return built
}

func listRegions(t testing.TB, net *network.Network, spec *invariants.Spec, options verify.RegionOptions) (all []*verify.Region) {
	t.Helper()
	for r, err := range verify.Regions(t.Context(), net, spec, options) {
		if err != nil && strings.Contains(err.Error(), "leave no input") {
			t.Skip("the network leaves this domain empty")
		} else if err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// A regionSample is an input, evaluated without package verify.
type regionSample struct {
	x, y   []*big.Rat
	path   string
	inside bool
}

type regionOracle struct {
	net   *network.Network
	rules map[string][]*big.Rat
	holds regionPredicate
}

func newRegionOracle(t *testing.T, built *tree.Tree, holds regionPredicate) *regionOracle {
	o := &regionOracle{net: built.Network(), rules: map[string][]*big.Rat{}, holds: holds}
	var visit func(n tree.Node, err error, path string)
	visit = func(n tree.Node, err error, path string) {
		if err != nil {
			t.Fatal(err)
		}
		if !n.IsLeaf() {
			o.rules[path] = n.ExactRule()
			then, otherwise, err := n.Children()
			visit(then, err, path+"T")
			visit(otherwise, err, path+"E")
		}
	}
	root, err := built.Root()
	visit(root, err, "")
	return o
}

func (o *regionOracle) at(x ...*big.Rat) regionSample {
	s := regionSample{x: x, y: o.net.RawExact(x)}
	for s.inside = o.holds(x, s.y); o.rules[s.path] != nil; {
		if affineAt(o.rules[s.path], x).Sign() > 0 {
			s.path += "T"
		} else {
			s.path += "E"
		}
	}
	return s
}

// samples returns a lattice that meets the borders, and the points and the corners
// of the inner boxes.
func (o *regionOracle) samples(regions []*verify.Region) (samples []regionSample) {
	for a := range int64(15) {
		for b := range int64(15) {
			samples = append(samples, o.at(big.NewRat(a-7, 3), big.NewRat(b-7, 3)), o.at(big.NewRat(a-7, 2), big.NewRat(b-7, 2)))
		}
	}
	for _, r := range regions {
		if r.Unreachable == 0 {
			samples = append(samples, o.at(r.Point...))
			for _, a := range farEnds(r.Inner[0]) {
				for _, b := range farEnds(r.Inner[1]) {
					samples = append(samples, o.at(a, b))
				}
			}
		}
	}
	return samples
}

func farEnds(in verify.Interval) []*big.Rat {
	ends := []*big.Rat{in.Low, in.High}
	for i, end := range ends {
		if end == nil {
			ends[i] = big.NewRat(int64(2*i-1)<<60, 1)
		}
	}
	return ends
}

func boxHolds(box []verify.Interval, x []*big.Rat) bool {
	for i, in := range box {
		if in.Low != nil && x[i].Cmp(in.Low) < 0 || in.High != nil && x[i].Cmp(in.High) > 0 {
			return false
		}
	}
	return true
}

func floatsOf(values []*big.Rat) (floats []float64) {
	for _, r := range values {
		f, _ := r.Float64()
		floats = append(floats, f)
	}
	return floats
}

// roughSign is the sign of a rounded form minus a value, or 0 where rounding could matter.
func roughSign(form []float64, x []*big.Rat, value float64) int {
	sum, size := form[len(x)]-value, math.Abs(form[len(x)])
	for i, v := range floatsOf(x) {
		sum, size = sum+form[i]*v, size+math.Abs(form[i]*v)
	}
	if math.Abs(sum) <= 1e-14*size {
		return 0
	}
	return int(math.Copysign(1, sum))
}

// checkMember tests all that a region says of one of its inputs.
func checkMember(t *testing.T, net *network.Network, r *verify.Region, s regionSample) {
	if !boxHolds(r.Bounds, s.x) {
		t.Errorf("%s: %v is outside the bounds %v", r.Path, s.x, r.Bounds)
	}
	if net.Final == network.Argmax {
		if want := max(0, s.y[1].Cmp(s.y[0])); r.Action != want {
			t.Errorf("%s: action %d, but %d at %v", r.Path, r.Action, want, s.x)
		}
		return
	}
	outputs := floatsOf(s.y)
	for i, form := range r.Formula {
		if roughSign(form, s.x, outputs[i]) != 0 {
			t.Errorf("%s: the formula %v misses %v at %v", r.Path, form, outputs[i], s.x)
		}
	}
	net.Finish(outputs)
	for i, in := range r.Ranges {
		if ends := floatsOf(farEnds(in)); net.Final == network.None && !boxHolds(r.Ranges, s.y) ||
			net.Final != network.None && (outputs[i] < ends[0]-1e-15 || outputs[i] > ends[1]+1e-15) {
			t.Errorf("%s: the outputs %v at %v are outside %v", r.Path, outputs, s.x, r.Ranges)
		}
	}
}

func checkRegion(t *testing.T, o *regionOracle, spec *invariants.Spec, r *verify.Region, samples []regionSample) {
	if !boxHolds(r.Inner, r.Point) || spec.Variables[0].Integer && !r.Point[0].IsInt() {
		t.Errorf("%s: the point %v is outside the inner box %v", r.Path, r.Point, r.Inner)
	}
	for _, s := range samples {
		member := s.inside && s.path == r.Path
		if !member && boxHolds(r.Inner, s.x) && (s.x[0].IsInt() || !spec.Variables[0].Integer) {
			t.Errorf("%s: the inner box %v holds %v, which is not in the region", r.Path, r.Inner, s.x)
		}
		worst := 1
		for _, rule := range r.Rules {
			if sign := roughSign(rule.Form, s.x, 0); rule.Then {
				worst = min(worst, sign)
			} else {
				worst = min(worst, -sign)
			}
		}
		if member && worst < 0 || s.inside && !member && worst > 0 {
			t.Errorf("%s: the rules %v are wrong at %v", r.Path, r.Rules, s.x)
		}
		if member {
			checkMember(t, o.net, r, s)
		}
	}
}

func checkRegions(t *testing.T, o *regionOracle, spec *invariants.Spec, regions []*verify.Region) {
	samples := o.samples(regions)
	for _, s := range samples {
		i := slices.IndexFunc(regions, func(r *verify.Region) bool { return strings.HasPrefix(s.path, r.Path) })
		if s.inside && (i < 0 || regions[i].Unreachable > 0) {
			t.Errorf("%v reaches %s, which is not listed", s.x, s.path)
		}
	}
	for _, r := range regions {
		if r.Unreachable == 0 {
			checkRegion(t, o, spec, r, samples)
		}
	}
}

func TestRegionsAgreeWithExactEvaluation(t *testing.T) {
	finals := []network.Final{network.None, network.Argmax, network.Tanh, network.Argmax, network.Sigmoid}
	for k, domain := range regionDomains {
		base, holds := squareDomain, func(x, y []*big.Rat) bool { return inSquare(x, y) && domain.holds(x, y) }
		if domain.name == "unbounded" {
			base, holds = "input a\ninput b\n", domain.holds
		}
		for trial := range testkit.Trials(2) {
			seed := 1000*k + trial
			net := regionNetwork(seed, finals[(k+trial)%len(finals)])
			spec := regionSpec(t, net, base+"\f"+domain.text)
			t.Run(fmt.Sprint(domain.name, "/model/", seed), func(t *testing.T) {
				pruned := regionTree(t, net, spec, tree.Prune)
				regions, o := listRegions(t, net, spec, verify.RegionOptions{}), newRegionOracle(t, pruned, holds)
				if int64(len(regions)) != pruned.Leaves() {
					t.Fatalf("%d regions, but the pruned tree has %d leaves", len(regions), pruned.Leaves())
				}
				for _, r := range regions {
					if strings.HasPrefix(domain.name, "outputs") { // the tree has dropped the rules with an empty side
						r.Path = o.at(r.Point...).path
					}
				}
				checkRegions(t, o, spec, regions)
			})
			for name, built := range map[string]string{"tree": base + "\f" + domain.text, "narrowed tree": base} {
				t.Run(fmt.Sprint(domain.name, "/", name, "/", seed), func(t *testing.T) {
					merged := regionTree(t, net, regionSpec(t, net, built), []tree.Compression{tree.Merge, tree.Best}[(k+trial)/2%2])
					regions, next := listRegions(t, net, spec, verify.RegionOptions{Tree: merged}), int64(1)
					for _, r := range regions {
						if r.Leaf != next {
							t.Fatalf("leaf %d comes where %d is due", r.Leaf, next)
						}
						next += max(r.Unreachable, 1)
					}
					if next != merged.Leaves()+1 {
						t.Errorf("%d of %d leaves are accounted for", next-1, merged.Leaves())
					}
					checkRegions(t, newRegionOracle(t, merged, holds), spec, regions)
				})
			}
		}
	}
}

func TestRegionsWhere(t *testing.T) {
	squashed := func(y []*big.Rat) float64 { return 2 * math.Tanh(floatsOf(y)[0]) }
	conditions := []struct {
		final network.Final
		text  string
		holds regionPredicate
	}{
		{network.None, "a >= 1 and b <= -1", func(x, _ []*big.Rat) bool { return signOf(x, 1, 0, -1) >= 0 && signOf(x, 0, 1, 1) <= 0 }},
		{network.None, "abs(a) + abs(b) <= 1 or y0 == y1", func(x, y []*big.Rat) bool { return inDiamond(x, 1) || y[0].Cmp(y[1]) == 0 }},
		{network.Argmax, "action == 1", func(_, y []*big.Rat) bool { return y[1].Cmp(y[0]) > 0 }},
		{network.Argmax, "action == 0 and y0 > 1 or a > 1", func(x, y []*big.Rat) bool {
			return y[1].Cmp(y[0]) <= 0 && signOf(y, 1, 0, -1) > 0 || signOf(x, 1, 0, -1) > 0
		}},
		{network.Tanh, "y0 > 0.7", func(_, y []*big.Rat) bool { return squashed(y) > 0.7 }},
		{network.Tanh, "y0 + a < 0.123", func(x, y []*big.Rat) bool { return squashed(y)+floatsOf(x)[0] < 0.123 }},
	}
	for k, c := range conditions {
		for trial := range testkit.Trials(4) {
			t.Run(fmt.Sprint(c.text, "/", trial), func(t *testing.T) {
				net := regionNetwork(1000*k+trial, c.final)
				spec, options := regionSpec(t, net, squareDomain), verify.RegionOptions{Where: c.text}
				built := regionTree(t, net, spec, tree.Prune)
				if trial%4 >= 2 {
					built = regionTree(t, net, spec, tree.Merge)
					options.Tree = built
				}
				o, matches := newRegionOracle(t, built, inSquare), map[string]*verify.Match{}
				regions := listRegions(t, net, spec, options)
				for _, r := range regions {
					matches[r.Path] = r.Where
					if s := o.at(r.Where.Example...); !s.inside || s.path != r.Path || !c.holds(s.x, s.y) {
						t.Errorf("%s: %v is no example", r.Path, s.x)
					}
				}
				for _, s := range o.samples(regions) {
					if m, holds := matches[s.path], c.holds(s.x, s.y); s.inside && (holds && m == nil || !holds && m != nil && m.Throughout) {
						t.Errorf("%s: the condition is %v at %v, but the match is %v", s.path, holds, s.x, m)
					}
				}
			})
		}
	}
}

// polygonOf returns the corners where two of the walls, each ≥ 0, meet.
func polygonOf(walls [][]*big.Rat) (corners [][]*big.Rat) {
	cross := func(p, q []*big.Rat, i, j int) *big.Rat {
		product := new(big.Rat).Mul(p[i], q[j])
		return product.Sub(product, new(big.Rat).Mul(p[j], q[i]))
	}
	for i, p := range walls {
		for _, q := range walls[:i] {
			if det := cross(p, q, 0, 1); det.Sign() != 0 {
				x := []*big.Rat{new(big.Rat).Quo(cross(p, q, 1, 2), det), new(big.Rat).Quo(cross(p, q, 2, 0), det)}
				if !slices.ContainsFunc(walls, func(w []*big.Rat) bool { return affineAt(w, x).Sign() < 0 }) {
					corners = append(corners, x)
				}
			}
		}
	}
	return corners
}

// largestArea tries boxes whose first side has its ends on a grid.
func largestArea(walls [][]*big.Rat, low, high float64) (largest float64) {
	const steps = 40
	var rows [][]float64
	for _, w := range walls {
		rows = append(rows, floatsOf(w))
	}
	for i := range steps {
		for j := i + 1; j <= steps; j++ {
			left, right, bottom, top := low+(high-low)*float64(i)/steps, low+(high-low)*float64(j)/steps, -2.0, 2.0
			for _, w := range rows {
				if limit := -(min(w[0]*left, w[0]*right) + w[2]) / w[1]; w[1] > 0 {
					bottom = max(bottom, limit)
				} else if w[1] < 0 {
					top = min(top, limit)
				}
			}
			largest = max(largest, (right-left)*(top-bottom))
		}
	}
	return largest
}

func TestRegionsAreDescribedTightly(t *testing.T) {
	for seed := range testkit.Trials(3) {
		net := testkit.Network(testkit.Rand(seed), 2, 5, 4, 1)
		spec := regionSpec(t, net, squareDomain)
		o := newRegionOracle(t, regionTree(t, net, spec, tree.Prune), inSquare)
		for _, r := range listRegions(t, net, spec, verify.RegionOptions{}) {
			var walls [][]*big.Rat
			for _, side := range [][2]int64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
				walls = append(walls, []*big.Rat{big.NewRat(side[0], 1), big.NewRat(side[1], 1), big.NewRat(2, 1)})
			}
			for depth, side := range r.Path {
				wall := slices.Clone(o.rules[r.Path[:depth]])
				for i := 0; i < len(wall) && side == 'E'; i++ {
					wall[i] = new(big.Rat).Neg(wall[i])
				}
				walls = append(walls, wall)
			}
			checkTight(t, net, r, walls)
		}
	}
}

func checkTight(t *testing.T, net *network.Network, r *verify.Region, walls [][]*big.Rat) {
	corners, edges := polygonOf(walls), 0
	for _, w := range walls[4:] {
		on := slices.DeleteFunc(slices.Clone(corners), func(x []*big.Rat) bool { return affineAt(w, x).Sign() != 0 })
		if slices.ContainsFunc(on, func(x []*big.Rat) bool { return x[0].Cmp(on[0][0]) != 0 }) {
			edges++
		}
		if affineAt(w, r.Point).Sign() <= 0 {
			t.Errorf("%s: the point %v is not in the interior", r.Path, r.Point)
		}
	}
	if len(r.Rules) != edges {
		t.Errorf("%s: %d rules for %d edges", r.Path, len(r.Rules), edges)
	}
	for i, in := range slices.Concat(r.Bounds, r.Ranges) {
		var values []*big.Rat
		for _, x := range corners {
			values = append(values, slices.Concat(x, net.RawExact(x))[i])
		}
		low, high := slices.MinFunc(values, (*big.Rat).Cmp), slices.MaxFunc(values, (*big.Rat).Cmp)
		f := floatsOf([]*big.Rat{in.Low, low, high, in.High})
		if in.Low.Cmp(low) > 0 || in.High.Cmp(high) < 0 || f[1]-f[0]+f[3]-f[2] > 1e-7*max(f[2]-f[1], 1) {
			t.Errorf("%s: interval %d is %v, want [%v, %v]", r.Path, i, in, f[1], f[2])
		}
	}
	a, b, bounds := floatsOf(farEnds(r.Inner[0])), floatsOf(farEnds(r.Inner[1])), floatsOf(farEnds(r.Bounds[0]))
	if area, found := (a[1]-a[0])*(b[1]-b[0]), largestArea(walls, bounds[0], bounds[1]); area < found*(1-1e-4) {
		t.Errorf("%s: the inner box has area %v, but one of %v fits", r.Path, area, found)
	}
}

func TestRegionsOfAHugeNetworkComeOneByOne(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 6, 48, 48, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	listed := 0
	var last error
	for _, last = range verify.Regions(ctx, net, regionSpec(t, net, ""), verify.RegionOptions{}) {
		if listed++; listed == 3 {
			cancel()
		}
	}
	if listed != 4 || !errors.Is(last, context.Canceled) {
		t.Errorf("%d results that end in %v, want 3 regions and the context's error", listed, last)
	}
}

func TestRegionsAreRightUntilAnInterrupt(t *testing.T) {
	net := regionNetwork(1, network.None)
	spec := regionSpec(t, net, squareDomain)
	for _, built := range []*tree.Tree{nil, regionTree(t, net, spec, tree.Merge)} {
		testkit.Interrupt(t, func(ctx context.Context) (list string, err error) {
			for r, err := range verify.Regions(ctx, net, spec, verify.RegionOptions{Tree: built, Workers: 2}) {
				if err != nil {
					return list, err
				}
				list += fmt.Sprintln(*r)
			}
			return list, nil
		})
	}
}

func BenchmarkRegions(b *testing.B) {
	net := testkit.Network(testkit.Rand(1), 2, 32, 32, 1)
	spec, count := regionSpec(b, net, squareDomain), 0
	for b.Loop() {
		count += len(listRegions(b, net, spec, verify.RegionOptions{Workers: 1}))
	}
	b.ReportMetric(float64(count)/b.Elapsed().Seconds(), "regions/s")
}
