package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Small whole numbers make every sum exact, so both versions must agree to the bit.
func wholeNumbers(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(rng.IntN(19) - 9)
	}
	return values
}

func TestAccumulateMatchesPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for width := 1; width <= 30; width++ {
		groups, count := 1+rng.IntN(5), rng.IntN(6)
		src := wholeNumbers(rng, groups*Lanes*(width+1))
		weights, terms := wholeNumbers(rng, 7*groups*Lanes), wholeNumbers(rng, count*(width+1))
		rows := make([]int32, count)
		for k := range rows {
			rows[k] = int32(rng.IntN(7) * groups * Lanes)
		}
		got, want := make([]float64, len(src)+1), make([]float64, len(src)+1)
		Accumulate(got[:len(src)], src, width, weights, rows, terms)
		accumulatePortable(want[:len(src)], src, width, weights, rows, terms)
		if !slices.Equal(got, want) {
			t.Errorf("width %d: got %v, want %v", width, got, want)
		}
	}
}

func TestSignsMatchesPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for trial := range 500 {
		width, groups := 1+trial%11, 1+rng.IntN(16)
		forms, points := wholeNumbers(rng, groups*Lanes*(width+1)), wholeNumbers(rng, 5*width)
		forms[rng.IntN(len(forms))] = []float64{math.NaN(), math.Inf(1), 0x1p1023, 0}[trial%4]
		offsets := []int32{int32(width), 0, int32(4 * width)}[:1+rng.IntN(3)]
		margin := Margin{Norm: 16, Error: 0.25, Rounding: 0x1p-6}
		var got Masks
		Signs(forms, width, points, offsets, &margin, &got)
		if want := signsPortable(forms, width, points, offsets, &margin); got != want {
			t.Errorf("trial %d: got %x, want %x", trial, got, want)
		}
	}
}

func TestAddScaledMatchesPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for n := 0; n < 40; n += Lanes {
		x, got := wholeNumbers(rng, n), wholeNumbers(rng, n)
		want := slices.Clone(got)
		AddScaled(got, -3, x)
		addScaledPortable(want, -3, x)
		if !slices.Equal(got, want) {
			t.Errorf("length %d: got %v, want %v", n, got, want)
		}
	}
}

func TestRangesAndMinimaMatchPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for trial := range 200 {
		width, count := 1+trial%11, Lanes*(1+rng.IntN(20))
		forms, points := wholeNumbers(rng, count*(width+1)), wholeNumbers(rng, 5*width)
		offsets := []int32{int32(width), 0, int32(4 * width)}[:1+rng.IntN(3)]
		margin := Margin{Norm: 16, Error: 0.25, Rounding: 0x1p-6}
		got, want := make([]float64, 2*count+4*Lanes), make([]float64, 2*count+4*Lanes)
		Ranges(forms, width, points, offsets, &margin, got, got[count:])
		rangesPortable(forms, width, points, offsets, &margin, want[:count], want[count:])
		p, q := wholeNumbers(rng, count), wholeNumbers(rng, count)
		Minima(forms, width, points, offsets, &margin, p, q, got[2*count:])
		minimaPortable(forms, width, points, offsets, &margin, p, q, want[2*count:])
		if !slices.Equal(got, want) {
			t.Errorf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}

func TestFindEdgesMatchesPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for trial := range 200 {
		// The corners of a cube, on either side at random.
		dim := 1 + trial%7
		sides := Sides{Half: 1 << dim, Below: 1 << dim, Facets: make([]uint64, 2<<dim+Spare)}
		for corner := range 1 << dim {
			next := []*int{&sides.Above, &sides.Below}[rng.IntN(2)]
			sides.Facets[*next] = uint64(corner) | uint64(^corner&(1<<dim-1))<<(64-dim)
			*next++
		}
		var c Cutter
		if c.FindEdges(&sides, dim); !slices.Equal(c.Edges, findEdgesPortable(&sides, make([]uint32, dim<<dim))) {
			t.Errorf("trial %d: got %x for %+v", trial, c.Edges, sides)
		}
	}
}

func TestAddOuterAddsAMultipleToEachRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for trial := range 30 {
		column, row := wholeNumbers(rng, trial%5), wholeNumbers(rng, trial/5*Lanes)
		got := wholeNumbers(rng, len(column)*len(row)+1)
		want := slices.Clone(got)
		AddOuter(got, column, row)
		for at := range len(want) - 1 {
			want[at] += column[at/len(row)] * row[at%len(row)]
		}
		if !slices.Equal(got, want) {
			t.Errorf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}
