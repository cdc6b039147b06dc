package ball

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
	"eqtree/internal/pattern"
	"eqtree/network"
)

// A Pass runs a network, forwards for values or backwards for forms, with one error bound for
// each layer in place of a radius for each number. That is several times as fast as Layers. But
// no radius is ever 0, so it settles nothing that is exactly 0, or halfway between two floats.
type Pass struct {
	net               *network.Network
	first             pattern.Numbering
	forward, backward []stage // made on first use
}

// A stage is one product. Its last input is no unit: going forwards it is 1, for the bias, and
// going backwards it is the constant so far.
type stage struct {
	kernel.OffsetProduct
	inputs, outputs int           // the last input left out
	slopes          []float64     // of the inputs, or nil
	leaky           pattern.Signs // the inputs whose slope is not 0
	first           int           // the number of the first input's unit
	reach           float64       // bounds a row's sum over its largest input, before the slopes
	// The final results move by at most so much if each input, or each output, moves by 1.
	inputGain, gain float64
}

// NewPass returns nil where there is no vector code, or the network is large or does not suit.
func NewPass(net *network.Network) *Pass {
	if !kernel.Accelerated() || len(net.Layers) == 0 || !Suits(net) ||
		slices.ContainsFunc(net.Layers, func(l network.Layer) bool { return len(l.Weights) > maxCopiedWeights }) {
		return nil
	}
	return &Pass{net: net, first: pattern.Number(net)}
}

// newStage takes the layer whose units are the inputs, or -1.
func (p *Pass) newStage(columns []float64, inputs, outputs, layer int) stage {
	s := stage{inputs: inputs, outputs: outputs, leaky: pattern.New(inputs + 1)}
	s.Columns, s.Live = columns, pattern.New(inputs+1)
	if layer >= 0 {
		s.slopes, s.first = p.net.Layers[layer].Slopes, p.first[layer]
	}
	for j, slope := range s.slopes {
		s.leaky.Set(j, slope != 0)
	}
	return s
}

// connect gives the stages their storage, and sums the magnitudes along all paths, whatever the signs are.
func connect(stages []stage) []stage {
	var gains []float64
	for k := range slices.Backward(stages) {
		s := &stages[k]
		height := kernel.Padded(s.outputs)
		s.InHi, s.InLo = make([]float64, kernel.Padded(s.inputs+1)), make([]float64, kernel.Padded(s.inputs+1))
		if gains == nil {
			s.Hi, s.Lo, gains = make([]float64, height), make([]float64, height), slices.Repeat([]float64{1}, s.outputs)
		} else {
			s.Hi, s.Lo, gains = stages[k+1].InHi[:height], stages[k+1].InLo[:height], gains[:s.outputs]
		}
		sizes, before := make([]float64, s.outputs), make([]float64, s.inputs+1)
		for j := range before {
			steepest := 1.0
			if j < len(s.slopes) {
				steepest = max(1, math.Abs(s.slopes[j]))
			}
			before[j] = smallest
			for i, w := range s.Columns[j*height:][:s.outputs] {
				sizes[i] += steepest * math.Abs(w)
				before[j] += steepest * math.Abs(w) * gains[i]
			}
		}
		s.reach, s.gain, s.inputGain, gains = floats.Max(sizes), floats.Sum(gains), floats.Sum(before), before
	}
	return stages
}

// Values sets y to the raw outputs at the settled x. Each unit takes its sign from signs, or its
// own where that is nil.
func (p *Pass) Values(y, x []Ball, signs pattern.Signs) {
	if p.forward == nil {
		for k, l := range p.net.Layers {
			p.forward = append(p.forward, p.newStage(columnsOf(&l), l.In, l.Out, k-1))
		}
		connect(p.forward)
	}
	s, peak, radius := &p.forward[0], 0.0, 0.0
	for j := range x {
		s.InHi[j], s.InLo[j] = x[j].Hi, x[j].Lo
		peak, radius = max(peak, math.Abs(x[j].Hi)), max(radius, x[j].Radius)
	}
	radius *= s.inputGain
	for k := range p.forward {
		s = &p.forward[k]
		s.InHi[s.inputs], s.InLo[s.inputs] = 1, 0
		peak, radius = s.run(max(peak, 1), radius, signs)
	}
	settle(y, s.Hi, s.Lo, radius)
}

// Unit sets form to a unit's argument under the signs.
func (p *Pass) Unit(form []Ball, unit int, signs pattern.Signs) {
	layer, i := p.first.Locate(unit)
	p.derive(form, layer, i, -1, signs)
}

// Output sets form to raw output i.
func (p *Pass) Output(form []Ball, i int, signs pattern.Signs) { p.Lead(form, i, -1, signs) }

// Lead sets form to raw output i minus another.
func (p *Pass) Lead(form []Ball, i, other int, signs pattern.Signs) {
	p.derive(form, len(p.net.Layers)-1, i, other, signs)
}

// derive pulls row i of a layer back to the inputs, less the other unless that is negative.
func (p *Pass) derive(form []Ball, layer, i, other int, signs pattern.Signs) {
	if p.backward == nil {
		for k, l := range slices.Backward(p.net.Layers[:len(p.net.Layers)-1]) {
			p.backward = append(p.backward, p.newStage(rowsOf(&l), l.Out, l.In+1, k))
		}
		// The last stage only holds the result.
		inputs := p.net.Inputs()
		p.backward = append(connect(p.backward), stage{})
		last := &p.backward[len(p.backward)-1]
		if last.InHi, last.InLo = make([]float64, inputs+1), make([]float64, inputs+1); len(p.backward) > 1 {
			last.InHi, last.InLo = p.backward[len(p.backward)-2].Hi, p.backward[len(p.backward)-2].Lo
		}
	}
	stages, l := p.backward[len(p.backward)-1-layer:], &p.net.Layers[layer]
	hi, lo := stages[0].InHi[:l.In+1], stages[0].InLo[:l.In+1]
	copy(hi, l.Row(i))
	clear(lo)
	if hi[l.In] = l.Bias[i]; other >= 0 {
		for j, w := range l.Row(other) {
			hi[j], lo[j] = twoSum(hi[j], -w)
		}
		hi[l.In], lo[l.In] = twoSum(hi[l.In], -l.Bias[other])
	}
	peak, radius := 0.0, 0.0
	for _, w := range hi {
		if w = math.Abs(w); w > peak {
			peak = w
		}
	}
	for k := range layer {
		peak, radius = stages[k].run(peak, radius, signs)
	}
	settle(form, stages[layer].InHi, stages[layer].InLo, radius)
}

// rowsOf returns the rows of a layer with their biases, and then one that is 1 in that place,
// each padded to whole groups.
func rowsOf(dense *network.Layer) []float64 {
	height := kernel.Padded(dense.In + 1)
	rows := make([]float64, (dense.Out+1)*height)
	for i, bias := range dense.Bias {
		copy(rows[i*height:], dense.Row(i))
		rows[i*height+dense.In] = bias
	}
	rows[dense.Out*height+dense.In] = 1
	return rows
}

func settle(balls []Ball, hi, lo []float64, radius float64) {
	for i := range balls {
		balls[i] = Ball{hi[i], lo[i], radius}
		balls[i].Settle()
	}
}

// run takes the largest input and the final results' error so far, and returns the largest
// output and the new error.
//
// With h = σ·2^-53, a step of the kernel loses at most h, and w·lo is no larger. So its
// remainder is at most 2h, and after n steps their sum is at most 2nh. A step's three roundings
// are then at most (2n + 3)·h·2^-53 together, which leaves room for the rounding of a slope and
// for every underflow. A hinge moves by at most its steeper slope times its argument's error.
func (s *stage) run(peak, radius float64, signs pattern.Signs) (float64, float64) {
	const exponent = 0x7ff << 52
	size := max(s.reach*peak, smallest)
	if !(size <= largest) {
		return peak, math.Inf(1)
	}
	s.activate(signs)
	sigma, steps := 8*math.Float64frombits(math.Float64bits(size)&exponent), float64(s.inputs+4)
	s.Offset = 1.5 * sigma
	return kernel.OffsetSums(&s.OffsetProduct), radius + s.gain*steps*steps*sigma*(4*roundoff*roundoff)
}

// activate marks the inputs that count, and applies the slopes of those that are not active.
func (s *stage) activate(signs pattern.Signs) {
	for w := range s.Live {
		count := min(64, s.inputs-64*w)
		all := uint64(1)<<uint(count) - 1
		active := all
		if s.slopes != nil && signs != nil && count > 0 {
			active = signs.Run(s.first+64*w, count)
		} else if s.slopes != nil {
			for j, z := range s.InHi[64*w:][:count] {
				active ^= math.Float64bits(z) >> 63 << (j & 63)
			}
		}
		for sloped := s.leaky[w] &^ active; sloped != 0; sloped &= sloped - 1 {
			j := 64*w + bits.TrailingZeros64(sloped)
			hi, lost := TwoProduct(s.slopes[j], s.InHi[j])
			s.InHi[j], s.InLo[j] = hi, math.FMA(s.slopes[j], s.InLo[j], lost)
		}
		s.Live[w] = active | s.leaky[w] | (all + 1)
	}
}

// Rough is Affine with one bound for all its roundings, which is never 0.
//
// With S the sum of the terms' magnitudes, each of the n steps adds low parts of at most
// 4·2^-53·S, in six roundings, and leaves out a product of at most 2^-106·S.
func Rough(form, x []Ball) Ball {
	sum := form[len(x)]
	size := math.Abs(sum.Hi)
	for j := range x {
		a, v := &form[j], &x[j]
		p, e := TwoProduct(a.Hi, v.Hi)
		hi, carry := twoSum(sum.Hi, p)
		sum.Hi, sum.Lo = hi, sum.Lo+(carry+e+(a.Hi*v.Lo+a.Lo*v.Hi))
		sum.Radius += a.Radius*(math.Abs(v.Hi)+v.Radius) + math.Abs(a.Hi)*v.Radius
		size += math.Abs(p)
	}
	steps := float64(len(x) + 4)
	sum.Radius += steps*steps*size*(4*roundoff*roundoff) + smallest
	sum.Settle()
	return sum
}

// AreSettled reports whether each ball settles its nearest float.
func AreSettled(balls []Ball) bool {
	for _, b := range balls {
		if _, certain := b.Nearest(); !certain {
			return false
		}
	}
	return true
}
