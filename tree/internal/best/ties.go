package best

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
)

// Reordered rules meet in ties all the time: the score rules of two neighbouring
// regions differ by a multiple of the unit between them, so all three planes share
// a ridge. Floats cannot settle a tie, and an exact linear program costs hundreds
// of ordinary ones. But the few rows that meet there are a proof by themselves: a
// sum of them with positive weights is zero.

const (
	// maxTied is the most rows of the path in one proof, whose numbers double in
	// length with each.
	maxTied = 5
	// negligible only steers the search for those rows.
	negligible = 0x1p-36
)

// A tieFinder guesses which rows of a path tie with another. Its floats are the
// same on every CPU, so the work that it reports is too.
type tieFinder struct {
	table []float64 // a line per coefficient and one for their sum; a column per row, and the target
	basic []int     // by line: its column, or -1
	tied  []linear.Row
}

// find returns a few rows of the path of which some positive sum seems to be the
// opposite of row, and then row itself. It is the first phase of the simplex method.
func (t *tieFinder) find(path []linear.Row, row linear.Row) []linear.Row {
	lines, width := len(row.Form.Floats), len(path)+1
	t.fill(path, row)
	sum := t.table[lines*width:]
	for step := 0; sum[width-1] > negligible; step++ {
		column, line := 0, -1
		for c, gain := range sum[:width-1] {
			if gain > sum[column] {
				column = c
			}
		}
		least := math.Inf(1)
		for l := range lines {
			if entry := t.table[l*width+column]; entry > negligible && t.table[(l+1)*width-1]/entry < least {
				line, least = l, t.table[(l+1)*width-1]/entry
			}
		}
		if len(path) == 0 || !(sum[column] > negligible) || line < 0 || step > 4*maxTied {
			return nil
		}
		t.pivot(line, column, width)
	}
	t.tied = t.tied[:0]
	for l, column := range t.basic {
		if column >= 0 && t.table[(l+1)*width-1] > negligible {
			t.tied = append(t.tied, path[column])
		}
	}
	if len(t.tied) >= min(maxTied+1, lines) { // as many rows as coefficients need not meet anywhere
		return nil
	}
	t.tied = append(t.tied, row)
	return t.tied
}

func (t *tieFinder) fill(path []linear.Row, row linear.Row) {
	lines, width := len(row.Form.Floats), len(path)+1
	t.table, t.basic = slices.Grow(t.table[:0], (lines+1)*width)[:(lines+1)*width], t.basic[:0]
	sum := t.table[lines*width:]
	clear(sum)
	for c := range width {
		r := row.Not()
		if c < len(path) {
			r = path[c]
		}
		scale := r.Sign / r.Form.Norm()
		for l, v := range r.Form.Floats {
			entry := float64(v * scale)
			if row.Sign*row.Form.Floats[l] > 0 { // so that the target is not negative
				entry = -entry
			}
			t.table[l*width+c] = entry
			sum[c] += entry
		}
	}
	for range lines {
		t.basic = append(t.basic, -1)
	}
}

func (t *tieFinder) pivot(line, column, width int) {
	t.basic[line] = column
	chosen := t.table[line*width:][:width]
	scale := 1 / chosen[column]
	for c := range chosen {
		chosen[c] = float64(chosen[c] * scale)
	}
	for l := range len(t.basic) + 1 {
		if other := t.table[l*width:][:width]; l != line {
			factor := other[column]
			for c, v := range chosen {
				other[c] -= float64(factor * v)
			}
		}
	}
}

// contradict reports whether it can prove that rows never hold together: some sum
// of them is exactly zero, with no weight negative and that of a strict row positive.
func contradict(rows []linear.Row) bool {
	// Each line is a sum of the rows, followed by its weights.
	width := len(rows[0].Form.Floats)
	lines := make([][]big.Int, len(rows))
	for i, row := range rows {
		lines[i] = make([]big.Int, width+len(rows))
		copy(lines[i], row.Form.Exact().Num)
		lines[i][width+i].SetInt64(int64(row.Sign))
	}
	for i, line := range lines {
		lead := slices.IndexFunc(line[:width], func(v big.Int) bool { return v.Sign() != 0 })
		if lead < 0 {
			return isProof(rows, line[width:]) || isProof(rows, exact.Vector{Num: line[width:]}.Neg().Num)
		}
		for k := i + 1; k < len(lines); k++ {
			lines[k] = eliminate(lines[k], line, lead)
		}
	}
	return false
}

// eliminate returns a new sum of two lines that is zero at lead.
func eliminate(line, by []big.Int, lead int) []big.Int {
	sum := make([]big.Int, len(line))
	var product big.Int
	for c := range sum {
		if c != lead {
			sum[c].Sub(sum[c].Mul(&line[c], &by[lead]), product.Mul(&by[c], &line[lead]))
		}
	}
	return sum
}

func isProof(rows []linear.Row, weights []big.Int) (strict bool) {
	for i, row := range rows {
		if weights[i].Sign() < 0 {
			return false
		}
		strict = strict || row.Strict && weights[i].Sign() > 0
	}
	return strict
}
