package linear

import (
	"math"
	"slices"

	"eqtree/internal/kernel"
)

const lanes = kernel.Lanes

// Forms is a batch of forms in the layout of package kernel.
type Forms struct {
	Data  []float64
	Width int // coefficients per form
	Len   int
	// Form i is Source's form with the key Base + Keys[i], or Base + i where
	// Keys is nil.
	Source Source
	Base   int
	Keys   []int32
}

// Resize makes room for n forms, and leaves their contents undefined.
func (b *Forms) Resize(n int) {
	size := kernel.Padded(n) * (b.Width + 1)
	if size > cap(b.Data) {
		b.Data = make([]float64, size)
	}
	b.Data, b.Len = b.Data[:size], n
}

// entries returns the data from form i's radius on. Its coefficients follow at
// every fourth place.
func (b *Forms) entries(i int) []float64 {
	return b.Data[(i&^(lanes-1))*(b.Width+1)+i&(lanes-1):][:b.Width*lanes+1]
}

// Word returns the groups that hold forms 64·word to 64·word + 63.
func (b *Forms) Word(word int) []float64 {
	size := 64 * (b.Width + 1)
	return b.Data[word*size : min(len(b.Data), (word+1)*size)]
}

// Key returns what form i is called, less Base.
func (b *Forms) Key(i int) int {
	if b.Keys == nil {
		return i
	}
	return int(b.Keys[i])
}

// Get makes f form i.
func (b *Forms) Get(i int, f *Form) {
	if len(f.Floats) != b.Width {
		f.Floats = make([]float64, b.Width)
	}
	entries := b.entries(i)
	for c := range f.Floats {
		f.Floats[c] = entries[(c+1)*lanes]
	}
	f.Reset(entries[0], b.Source, b.Base+b.Key(i))
}

// Difference makes f form i minus form j, which Source knows by this key.
func (b *Forms) Difference(i, j, key int, f *Form) {
	b.Get(i, f)
	entries, norm := b.entries(j), 0.0
	for c := range f.Floats {
		f.Floats[c] -= entries[(c+1)*lanes]
		norm += math.Abs(f.Floats[c])
	}
	f.Reset((f.Radius+entries[0]+norm*Epsilon)*Inflate, b.Source, key)
}

// Combine makes f Σ weights[i]·form i, which has no exact value.
func (b *Forms) Combine(weights []float64, f *Form) {
	if len(f.Floats) != b.Width {
		f.Floats = make([]float64, b.Width)
	}
	clear(f.Floats)
	radius, norm := 0.0, 0.0
	for i, w := range weights[:b.Len] {
		if w == 0 {
			continue
		}
		entries, size := b.entries(i), 0.0
		for c := range f.Floats {
			v := entries[(c+1)*lanes]
			f.Floats[c] += w * v
			size += math.Abs(v)
		}
		radius, norm = radius+math.Abs(w)*entries[0], norm+math.Abs(w)*size
	}
	f.Reset((radius+norm*Rounding(b.Len))*Inflate, nil, 0)
}

// Value evaluates the floats of form i at a point in homogeneous coordinates.
func (b *Forms) Value(i int, point []float64) (sum float64) {
	entries := b.entries(i)
	for c, x := range point {
		sum += entries[(c+1)*lanes] * x
	}
	return sum
}

// Set stores the floats and radius of f as form i.
func (b *Forms) Set(i int, f *Form) {
	entries := b.entries(i)
	entries[0] = f.Radius
	for c, v := range f.Floats {
		entries[(c+1)*lanes] = v
	}
}

// Append adds the floats and radius of f as one more form, and clears the padding.
func (b *Forms) Append(f *Form) {
	b.Len++
	size := kernel.Padded(b.Len) * (b.Width + 1)
	b.Data = slices.Grow(b.Data, max(0, size-len(b.Data)))[:size]
	b.Set(b.Len-1, f)
	for i := b.Len; i%lanes != 0; i++ {
		entries := b.entries(i)
		for c := 0; c < len(entries); c += lanes {
			entries[c] = 0
		}
	}
}

// Gather makes b the forms of all that have these indices. It keeps the slice.
func (b *Forms) Gather(all *Forms, indices []int32) {
	b.Width, b.Source, b.Base, b.Keys = all.Width, all.Source, all.Base, indices
	b.Resize(len(indices))
	for i, index := range indices {
		from := all.entries(int(index))
		to := b.entries(i)[:len(from)]
		for c := 0; c < len(from); c += lanes {
			to[c] = from[c]
		}
	}
}

// A Map is a matrix and a bias, laid out to be applied to forms one input at a
// time. It is read-only, so goroutines may share it.
type Map struct {
	weights  []float64 // transposed and padded
	stride   int
	rounding float64
	bias     Forms
}

// NewMap prepares the map with these row-major weights for forms of this width.
//
// An output is a sum of inputs+1 terms. In any order, and with one more rounding
// for the slope, its error is at most (inputs+3)·u times the sum of their
// magnitudes. So an input of radius r adds |weight·slope|·(r + rounding·(r +
// |input|₁)) to the radius, which also covers the rounding of the radius.
func NewMap(weights, bias []float64, width int) *Map {
	outputs := len(bias)
	inputs := len(weights) / outputs
	m := &Map{stride: kernel.Padded(outputs), rounding: float64(inputs+8) * Epsilon / 2 * Inflate}
	m.weights = make([]float64, inputs*m.stride)
	m.bias.Width = width
	m.bias.Resize(outputs)
	for i, b := range bias {
		for j, w := range weights[i*inputs:][:inputs] {
			m.weights[j*m.stride+i] = w
		}
		entries := m.bias.entries(i)
		entries[0], entries[width*lanes] = math.Abs(b)*m.rounding+Tiny, b
	}
	return m
}

// Bias returns the outputs before any input is added. They must not be changed.
func (m *Map) Bias() *Forms { return &m.bias }

// Weights returns what input j adds to each output, padded with zeros.
func (m *Map) Weights(j int) []float64 { return m.weights[j*m.stride:][:m.stride] }

// Terms is a stack of inputs that wait to be added to the outputs of a Map.
type Terms struct {
	rows  []int32
	terms []float64
}

// Len returns the height of the stack.
func (t *Terms) Len() int { return len(t.rows) }

// Truncate cuts the stack back to n terms of the given width.
func (t *Terms) Truncate(n, width int) { t.rows, t.terms = t.rows[:n], t.terms[:n*(width+1)] }

// Push puts slope times form i on the stack, as input i of m.
func (t *Terms) Push(m *Map, forms *Forms, i int, slope float64) { t.PushAs(m, i, forms, i, slope) }

// PushAs is Push as any input of m.
func (t *Terms) PushAs(m *Map, input int, forms *Forms, i int, slope float64) {
	t.rows = append(t.rows, int32(input*m.stride))
	start := len(t.terms)
	end := start + forms.Width + 1
	if end > cap(t.terms) {
		t.terms = append(make([]float64, 0, 2*end), t.terms...)
	}
	t.terms = t.terms[:end]
	term, entries := t.terms[start:], forms.entries(i)
	norm := entries[0]
	for c := 1; c < len(term); c++ {
		v := entries[c*lanes]
		term[c] = slope * v
		norm += math.Abs(v)
	}
	term[0] = math.Abs(slope)*(entries[0]+m.rounding*norm) + Tiny
}

// Blur lets the latest term stand for itself plus anything from low to high.
func (t *Terms) Blur(m *Map, width int, low, high float64) {
	term := t.terms[len(t.terms)-width-1:]
	term[width] += low/2 + high/2
	term[0] = (term[0] + high/2 - low/2 + 2*m.rounding*(math.Abs(term[width])+math.Abs(low)+math.Abs(high))) * Inflate
}

// AddTo makes sum the forms of partial plus the terms from the given height up.
// Over all calls, each input of m may be added once.
func (t *Terms) AddTo(sum, partial *Forms, m *Map, from int) {
	sum.Width = partial.Width
	sum.Resize(partial.Len)
	kernel.Accumulate(sum.Data, partial.Data, sum.Width, m.weights, t.rows[from:], t.terms[from*(sum.Width+1):])
}
