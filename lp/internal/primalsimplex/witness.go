package primalsimplex

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

const (
	// maxWitnesses is where trying them all starts to cost more than a program.
	maxWitnesses = 32
	// inwardShare keeps a witness near the boundary, where it tells most.
	inwardShare = 1.0 / 16
)

func (t *Tableau) clearWitnesses() {
	t.witnesses, t.offsets, t.witnessNorm, t.oldest = t.witnesses[:0], t.offsets[:0], 1, 0
}

func (t *Tableau) witness(offset int32) []float64 { return t.witnesses[offset:][:len(t.point)] }

// margin allows for fixed coordinates, whose floats stand for exact bounds.
func margin(f *linear.Form, norm float64) float64 { return f.Margin(norm, norm*linear.Epsilon) }

func (t *Tableau) inheritWitnesses(parent *Tableau, row linear.Row) {
	least, witnesses, offsets := margin(row.Form, parent.witnessNorm), parent.witnesses, parent.offsets
	t.clearWitnesses()
	for _, offset := range offsets { // in place, each is read before it is overwritten
		if point := witnesses[offset:][:len(t.point)]; row.Sign*row.Form.Value(point) > least {
			t.store(point, magnitude(point))
		}
	}
}

func magnitude(point []float64) (norm float64) {
	for _, v := range point {
		if !(math.Abs(v) <= norm) {
			norm = math.Abs(v)
		}
	}
	return norm * linear.Inflate
}

func (t *Tableau) store(point []float64, norm float64) {
	t.witnessNorm = max(t.witnessNorm, norm)
	if len(t.offsets) == maxWitnesses {
		copy(t.witness(t.offsets[t.oldest]), point)
		t.oldest = (t.oldest + 1) % maxWitnesses
		return
	}
	t.offsets = append(t.offsets, int32(len(t.witnesses)))
	t.witnesses = append(t.witnesses, point...)
}

// addWitness keeps a point if it provably lies in the cell.
func (t *Tableau) addWitness(point []float64) bool {
	point[len(point)-1] = 1
	for i, fixed := range t.box.Fixed {
		// A float strictly between the bounds' nearest floats is between the bounds.
		if fixed {
			point[i] = t.box.Low[i]
		} else if !(t.box.Low[i] < point[i] && point[i] < t.box.High[i]) {
			return false
		}
	}
	norm := magnitude(point)
	for _, row := range t.rows {
		if !(row.Sign*row.Form.Value(point) > margin(row.Form, norm)) {
			return false
		}
	}
	t.store(point, norm)
	return true
}

// Witnessed reports whether a known point shows that a row can be positive.
func (t *Tableau) Witnessed(row linear.Row) bool {
	least := margin(row.Form, t.witnessNorm)
	for _, offset := range t.offsets {
		if row.Sign*row.Form.Value(t.witness(offset)) > least {
			return true
		}
	}
	return false
}

// WitnessedSigns tells which forms of a word known points show to be positive,
// and which negative.
func (t *Tableau) WitnessedSigns(forms *linear.Forms, word int) (positive, negative uint64) {
	if len(t.offsets) == 0 {
		return 0, 0
	}
	var masks kernel.Masks
	m := kernel.Margin{Norm: 2 * t.witnessNorm, Error: t.witnessNorm * linear.Epsilon, Rounding: linear.Rounding(forms.Width)}
	kernel.Signs(forms.Word(word), forms.Width, t.witnesses, t.offsets, &m, &masks)
	return masks.SomePositive, masks.SomeNegative
}

// witnessNear looks for a witness of the objective just inside the current
// point, which lies on the boundary and so cannot be confirmed itself.
func (t *Tableau) witnessNear(row linear.Row) bool {
	confirm := func() bool {
		return t.addWitness(t.point) && row.Sign*row.Form.Value(t.point) > margin(row.Form, magnitude(t.point))
	}
	if t.stepInward(); confirm() {
		return true
	}
	// Where more rows meet than there are dimensions, head for known points.
	if !t.centroid(t.point) {
		return false
	}
	share := inwardShare
	if there := scale(row) * row.Form.Value(t.point); there < 0 {
		share = min(share, t.height/(t.height-there)/2)
	}
	for i := range t.nonbasic {
		t.point[i] = t.values[i] + share*(t.point[i]-t.values[i])
	}
	return confirm()
}

// stepInward sets point by loosening all tight constraints at once.
func (t *Tableau) stepInward() {
	n := len(t.nonbasic)
	step := magnitude(t.values[:n]) + 1
	for j, v := range t.nonbasic {
		low, high := t.bounds(v)
		switch t.inward[j] = 0; {
		case low == high:
			continue
		case t.values[v] <= low:
			t.inward[j] = 1
		case t.values[v] >= high:
			t.inward[j] = -1
		}
		if high-low < step {
			step = high - low
		}
	}
	copy(t.point, t.values[:n])
	for r, v := range t.basic {
		rate := floats.Dot(t.ratesOf(r)[:n], t.inward)
		if room := t.room(v, rate); room < step*math.Abs(rate) {
			step = room / math.Abs(rate)
		}
		if v < n {
			t.point[v] = rate
		}
	}
	step *= inwardShare
	if loss := -floats.Dot(t.gains[:n], t.inward); step*loss > t.height/2 {
		step = t.height / 2 / loss
	}
	for j, v := range t.nonbasic {
		if v < n {
			t.point[v] = t.inward[j]
		}
	}
	for i, start := range t.values[:n] {
		t.point[i] = start + step*t.point[i]
	}
}

func (t *Tableau) centroid(point []float64) bool {
	clear(point)
	for _, offset := range t.offsets {
		floats.AddScaled(point, 1/float64(len(t.offsets)), t.witness(offset))
	}
	return len(t.offsets) > 0
}
