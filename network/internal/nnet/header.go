package nnet

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/exact"
	"eqtree/network/internal/limit"
)

func (s *scanner) widths() ([]int, error) {
	sizes, err := s.counts("the numbers of layers, inputs and outputs")
	if err != nil {
		return nil, err
	}
	if len(sizes) == 2 || len(sizes) > 4 {
		return nil, s.errorf("expected the numbers of layers, inputs and outputs, and the largest width")
	}
	widths, err := s.counts("the layers' widths")
	// Some converters count the output twice. If there is such a layer, its weights are left over and refused.
	if last := sizes[0]; len(widths) == last+2 && widths[last] == widths[last+1] {
		widths, s.extraWidth = widths[:last+1], true
	}
	if err == nil && (len(widths) != sizes[0]+1 || len(sizes) > 1 && (widths[0] != sizes[1] || widths[sizes[0]] != sizes[2])) {
		err = s.errorf("the widths do not fit the shape on the line before, %v", sizes)
	}
	return widths, err
}

func (s *scanner) counts(what string) ([]int, error) {
	numbers, err := s.row(what)
	counts := make([]int, len(numbers))
	for i, number := range numbers {
		if number != math.Trunc(number) || number < 1 || number > limit.Width {
			return nil, s.errorf("%s must be whole numbers from 1 to %d", what, limit.Width)
		}
		counts[i] = int(number)
	}
	return counts, err
}

type header struct {
	flagged       bool // the flag line is a number other than 0
	lower, upper  []float64
	means, ranges []float64
}

func (s *scanner) header(inputs, outputs int) (h header, err error) {
	h.flagged = s.flag()
	lines := []struct {
		numbers *[]float64
		what    string
		counts  []int
	}{
		{&h.lower, "the inputs' minima", []int{inputs}},
		{&h.upper, "the inputs' maxima", []int{inputs}},
		{&h.means, "the means", []int{inputs + 1, inputs + outputs}},
		{&h.ranges, "the ranges", []int{inputs + 1, inputs + outputs}},
	}
	var misfit error
	for _, line := range lines {
		if *line.numbers, err = s.row(line.what); err != nil {
			return h, err
		}
		if misfit == nil && !slices.Contains(line.counts, len(*line.numbers)) {
			misfit = s.errorf("expected %d numbers for %s, found %d", line.counts[0], line.what, len(*line.numbers))
		}
	}
	if misfit != nil && !h.fillPlaceholders(inputs) {
		return h, misfit
	}
	if slices.Contains(h.ranges[:inputs], 0) || slices.ContainsFunc(slices.Concat(h.means, h.ranges), isInfinite) {
		return h, s.errorf("the means and ranges must be finite, and no input's range 0; write 0 and 1 for no normalisation")
	}
	return h, h.openBounds()
}

// fillPlaceholders expands the headers that Julia's tools write for a network
// without normalisation: four zeros, or one minimum and maximum, then 0 and 1.
func (h *header) fillPlaceholders(inputs int) bool {
	all := slices.Concat(h.lower, h.upper, h.means, h.ranges)
	if slices.Equal(all, []float64{0, 0, 0, 0}) {
		all = []float64{math.Inf(-1), math.Inf(1), 0, 1}
	}
	if !slices.Equal(all[2:], []float64{0, 1}) {
		return false
	}
	h.lower, h.upper = slices.Repeat(all[0:1], inputs), slices.Repeat(all[1:2], inputs)
	h.means, h.ranges = slices.Repeat(all[2:3], inputs+1), slices.Repeat(all[3:4], inputs+1)
	return true
}

// openBounds checks the bounds, and makes those that stand for none infinite.
func (h *header) openBounds() error {
	for i := range h.lower {
		if h.lower[i] > h.upper[i] || math.IsInf(h.lower[i], 1) || math.IsInf(h.upper[i], -1) {
			return fmt.Errorf("the header's bounds on input %d are %v to %v; put the minima first", i, h.lower[i], h.upper[i])
		}
		if h.lower[i] <= -unbounded {
			h.lower[i] = math.Inf(-1)
		}
		if h.upper[i] >= unbounded {
			h.upper[i] = math.Inf(1)
		}
	}
	return nil
}

func (h *header) clamps() (low, high []float64) {
	for i := range h.lower {
		low, high = append(low, below(h.lower[i])), append(high, -below(-h.upper[i]))
	}
	return low, high
}

// unbounded is float32's largest value as converters print it for no bound.
const unbounded = 3.4e38

func isInfinite(v float64) bool { return math.IsInf(v, 0) }

// below returns the float at or just under the decimal that was read as bound.
// A clamp there never bends inside the domain that the header states.
func below(bound float64) float64 {
	if isInfinite(bound) {
		return bound
	}
	return exact.Down(exact.Shortest(bound))
}

// flag passes the flag line, if there is one, and reports whether it is set. With
// one input it looks like a bound, but then the means, which are at least two
// numbers, come one line later.
func (s *scanner) flag() bool {
	ahead := *s
	numbers, err := ahead.row("the flag")
	second, third := countWords(ahead.next()), countWords(ahead.next())
	isProse := err != nil && !bytes.ContainsAny(s.peek(), "0123456789")
	if !isProse && (len(numbers) != 1 || second == 1 && third > 1) {
		return false
	}
	s.next()
	return !isProse && numbers[0] != 0
}

func countWords(line []byte) (count int) {
	for range bytes.FieldsFuncSeq(line, isSeparator) {
		count++
	}
	return count
}
