package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/points"
	"eqtree/invariants"
	"eqtree/verify"
)

// parseUnits reads the fields of --unit.
func parseUnits(fields []string, spec *invariants.Spec) (units []float64, err error) {
	text := strings.Join(fields, ",")
	if strings.Contains(text, "=") {
		row, err := points.ParseAt("--unit", text, spec.Variables[:spec.Inputs])
		if err != nil {
			return nil, err
		}
		return row.Values, nil
	} else if fields == nil {
		return nil, nil
	}
	if err := appendNumbers(&units, text); err != nil {
		return nil, fmt.Errorf("--unit: %w", err)
	}
	return units, nil
}

// nearestTo leaves enough of --timeout to print what was proved.
func (r *evalRun) nearestTo(x []string) (*verify.Neighbour, error) {
	ctx, cancel := shareOfTime(r.in.ctx, 0.9, 0)
	defer cancel()
	return r.src.Nearest(ctx, x, verify.NearestOptions{Options: verifyOptions(r.in), Units: r.units})
}

type evalNearestJSON struct {
	Distance *float64       `json:"distance"`
	Units    []float64      `json:"units"`
	Seen     *float64       `json:"seen"`
	At       *verifyWitness `json:"at"`
}

func newEvalNearestJSON(n *verify.Neighbour) *evalNearestJSON {
	if n == nil {
		return nil
	}
	ends := finiteOrNull([]float64{n.Distance, n.Seen})
	return &evalNearestJSON{ends[0], n.Units, ends[1], newVerifyWitness(n.At)}
}

func (f evalCSV) nearestColumns() []string {
	columns := []string{"distance", "nearest.action"}
	for _, name := range f.book.Inputs {
		columns = append(columns, points.Field("nearest."+name))
	}
	return columns
}

func (f evalCSV) appendNearest(row []byte, n *verify.Neighbour) []byte {
	row = append(display.AppendFloat(row, n.Distance), ',')
	if n.At == nil {
		return append(row, strings.Repeat(",", 1+len(f.book.Inputs))...)
	}
	row = append(strconv.AppendInt(row, int64(n.At.Action), 10), ',')
	for _, value := range n.At.Inputs {
		row = append(append(row, exact.String(value)...), ',')
	}
	return row
}

func (f evalText) neighbour(n *verify.Neighbour) {
	if math.IsInf(n.Distance, 1) {
		f.in.field("nearest", "none: it is proved that no input of the domain gets another action")
		return
	}
	if n.At != nil {
		place := display.ExactValues(f.book.Inputs, n.At.Inputs)
		if given := verifyGiven(n.At); given != "" {
			place += "; with " + given
		}
		f.in.field("nearest", f.book.Action(n.At.Action)+" at "+place)
	}
	changes := make([]string, len(n.Units))
	for i, unit := range n.Units {
		changes[i] = f.book.Inputs[i] + " by " + atMost(n.Distance, unit)
	}
	unit := "of each input's range"
	if f.units != nil {
		unit = "units"
	} else if spec := f.src.Spec(); slices.ContainsFunc(spec.Variables[:spec.Inputs], func(v invariants.Variable) bool { return v.Lower == nil || v.Upper == nil }) {
		unit += ", or of 1 where that is open"
	}
	f.in.field("distance", atMost(n.Distance, 1)+" "+unit+", proved", "within the domain, the action stays if each input moves less: "+display.Abridge(changes))
}

// atMost writes a distance in an input's own scale, rounded down to a few digits.
func atMost(distance, unit float64) string {
	change := new(big.Rat).SetFloat64(distance)
	v := exact.Down(change.Mul(change, exact.Shortest(unit)))
	short := min(exact.Significant(v, display.DefaultDigits), math.MaxFloat64)
	if exact.Shortest(short).Cmp(change) > 0 {
		short = exact.Significant(v-0.6*math.Pow(10, math.Floor(math.Log10(v))+1-display.DefaultDigits), display.DefaultDigits)
	}
	return display.Float(max(short, 0))
}
