package solver

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"eqtree/lp"
)

const square = "input x in [-2, 2]\ninput y in [-2, 2]\n"

func joined(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

func each(n int, separator, format string) string {
	return joined(n, separator, func(i int) string { return fmt.Sprintf(format, i, n) })
}

// largeSpecs are satisfiable, and grow in proportion to n.
var largeSpecs = map[string]func(n int) string{
	"loose rows": func(n int) string { return each(n, "\n", "assume x + %[1]d*y < 9*%[2]d") },
	"facets": func(n int) string {
		return joined(n, "\n", func(i int) string {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			return fmt.Sprintf("assume %.9f*x + %.9f*y < 1", cos, sin)
		})
	},
	"nested abs": func(n int) string {
		return "assume " + strings.Repeat("abs(", n) + "x" + strings.Repeat(")", n) + " < 1"
	},
	"sum of abs":   func(n int) string { return "assume " + each(n, " + ", "abs(x - %d/%d)") + " > 1" },
	"set":          func(n int) string { return "assume x in {" + each(n, ", ", "%d/%d") + "}" },
	"holes":        func(n int) string { return each(n, "\n", "assume x != %d/%d") },
	"disjunctions": func(n int) string { return each(n, "\n", "assume x + %[1]d*y < %[2]d or x - %[1]d*y > -%[2]d") },
	"one of bools": func(n int) string { return fmt.Sprintf("bool %s\nassume exactly(1, %[1]s)", each(n, ", ", "b%[1]d")) },
	"disturbances": func(n int) string { return each(n, "\n", "var u%[1]d in [0, 1]\nassume abs(x + u%[1]d) < 1") },
	"trajectory": func(n int) string {
		return each(n+1, "\n", "var u%[1]d in [-1, 1]") + "\nassume u0 == x\n" + joined(n, "\n", func(i int) string { return fmt.Sprintf("assume abs(u%d - u%d - 0.01) < 0.1", i+1, i) })
	},
	"set of pairs": func(n int) string { return "assume " + each(n, " or ", "x == %[1]d/%[2]d and y == -%[1]d/%[2]d") },
	"set of sums":  func(n int) string { return "assume x + y in {" + each(n, ", ", "%d/%d") + "}" },
	"shared let": func(n int) string {
		return "let member = x in {" + each(n, ", ", "%d/%d") + "}\n" + each(n, "\n", "assume member or y < %[1]d")
	},
	"equations": func(n int) string {
		return each(n+1, "\n", "var u%[1]d") + "\nassume u0 == x\n" + joined(n, "\n", func(i int) string { return fmt.Sprintf("assume u%d == u%d + y", i+1, i) })
	},
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryGrowsInProportionToTheSpec(t *testing.T) {
	const small, factor = 400, 3
	for name, text := range largeSpecs {
		t.Run(name, func(t *testing.T) {
			cost := func(n int) float64 {
				return float64(allocatedBy(func() {
					spec := parse(t, 2, square+text(n))
					if model, err := Solve(t.Context(), spec, spec.Domain()); model == nil || !spec.Domain().Holds(model.Values, model.Bools) {
						t.Fatalf("size %d has no true model: %v", n, err)
					}
					if domain := NewDomain(spec); domain.Width() != 3 || domain.NewRegion(t.Context(), lp.Auto) == nil {
						t.Fatalf("size %d has no region, or %d coordinates", n, domain.Width()-1)
					}
				}))
			}
			middle := cost(factor * small)
			growth := middle / cost(small)
			if growth > 1.4*factor { // a change of method makes one step steep, and a square makes each so
				growth = cost(factor*factor*small) / middle
			}
			if growth > 1.4*factor {
				t.Errorf("%d times the spec takes %.1f times the memory", factor, growth)
			}
		})
	}
}

// A fuse is a context that ends when it has been looked at so many times.
type fuse struct {
	context.Context
	looks atomic.Int64
}

func newFuse(looks int64) *fuse {
	f := &fuse{Context: context.Background()}
	f.looks.Store(looks)
	return f
}

func (f *fuse) Err() error {
	if f.looks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Wherever the context ends, that must be the answer, and never a panic or a verdict.
func TestLargeSpecsStopWhereverTheContextEnds(t *testing.T) {
	const size, stops = 300, 6
	for name, text := range largeSpecs {
		t.Run(name, func(t *testing.T) {
			spec, whole := parse(t, 2, square+text(size)), newFuse(math.MaxInt64)
			if _, err := Solve(whole, spec, spec.Domain()); err != nil {
				t.Fatal(err)
			}
			looks := math.MaxInt64 - whole.looks.Load()
			if looks < size/2 {
				t.Fatalf("only %d looks at the context for %d parts", looks, size)
			}
			for stop := range int64(stops) {
				if model, err := Solve(newFuse(looks*stop/stops), spec, spec.Domain()); model != nil || err == nil {
					t.Fatalf("after %d of %d looks: got %v, %v", looks*stop/stops, looks, model, err)
				}
				ctx := newFuse(looks * stop / 2)
				if domain := NewDomainContext(ctx, spec); (domain == nil || domain.NewRegion(ctx, lp.Auto) == nil) && ctx.Err() == nil {
					t.Fatal("the domain is empty")
				}
			}
		})
	}
}
