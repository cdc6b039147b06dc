package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/points"
)

// An evalPrinter streams eval's answers in one format.
type evalPrinter interface {
	begin() error
	// prepare does what it can for a share ahead of its turn, on any goroutine.
	prepare(s *evalShare)
	share(s *evalShare, before int) error
	end(outside int, stopped error)
}

type evalFormat struct {
	in   *invocation
	src  *eqtree.Policy
	book *notation.Book
	evalExtras
}

func (evalFormat) prepare(*evalShare) {}

func newEvalPrinter(in *invocation, src *eqtree.Policy, extras evalExtras) evalPrinter {
	format := evalFormat{in, src, bookOf(src, 0), extras}
	switch {
	case in.json:
		return evalJSON{format}
	case extras.explain:
		return evalText{format}
	}
	return evalCSV{format}
}

type evalCSV struct{ evalFormat }

func (f evalCSV) begin() error {
	columns := []string{"action"}
	if f.book.Actions == nil {
		columns = nil
		for _, name := range f.book.Outputs {
			if name == "inside" {
				name = "inside (output)" // a reader that goes by name must find the last column
			}
			columns = append(columns, points.Field(name))
		}
	}
	for i := 0; f.scores && i < len(f.book.Actions); i++ {
		columns = append(columns, points.Field("score."+f.book.Actions[i]))
	}
	if f.nearest {
		columns = append(columns, f.nearestColumns()...)
	}
	_, err := fmt.Fprintf(f.in.stdout, "%s,inside\n", strings.Join(columns, ","))
	return err
}

func (f evalCSV) prepare(s *evalShare) {
	for k, a := range s.answers {
		if a.Action >= 0 {
			s.rows = append(strconv.AppendInt(s.rows, int64(a.Action), 10), ',')
		}
		for _, y := range a.Outputs {
			s.rows = append(display.AppendFloat(s.rows, y), ',')
		}
		if f.scores {
			for _, score := range s.details[k].scores {
				s.rows = append(display.AppendFloat(s.rows, score), ',')
			}
		}
		if f.nearest {
			s.rows = f.appendNearest(s.rows, s.details[k].nearest)
		}
		inside := byte('0')
		if a.Inside {
			inside = '1'
		}
		s.rows = append(s.rows, inside, '\n')
	}
}

func (f evalCSV) share(s *evalShare, _ int) error {
	_, err := f.in.stdout.Write(s.rows)
	return err
}

func (evalCSV) end(int, error) {}

type evalText struct{ evalFormat }

func (f evalText) begin() error {
	f.in.field("domain", f.src.Spec().Summary)
	return nil
}

func (f evalText) share(s *evalShare, _ int) error {
	for k := range s.answers {
		f.point(s.point(k))
	}
	return nil
}

func (f evalText) point(p *evalPoint) {
	values := make([]string, len(p.texts))
	for i, text := range p.texts {
		values[i] = f.book.Inputs[i] + " = " + text
	}
	f.in.stdout.WriteByte('\n')
	f.in.field("point", strings.Join(values, ", "))
	f.in.field("rules", f.rules(p)...)
	if p.Formula != nil {
		f.in.field("formula", f.book.Formula(p.Formula)...)
	}
	if p.Action >= 0 {
		f.in.field("answer", f.book.Action(p.Action))
	} else {
		f.in.field("answer", display.Values(f.book.Outputs, p.Outputs))
	}
	if p.scores != nil {
		f.in.field("scores", display.Values(f.book.Actions, p.scores))
	}
	if p.nearest != nil {
		f.neighbour(p.nearest)
	}
	switch {
	case !isSimplified(f.src):
	case p.Inside:
		f.in.field("leaf", describe.Fidelity(p.Fidelity))
	default:
		f.in.field("leaf", "the point is outside the domain, so no bound on the error is proved")
	}
}

func (f evalText) rules(p *evalPoint) (lines []string) {
	switch {
	case !hasRegions(f.src):
		return []string{"none: a network with curves has no regions; a tree from `eqtree simplify` has"}
	case !p.Inside && !isSimplified(f.src):
		return []string{"none: the point is outside the domain, and the network answers"}
	case len(p.Bounding) == 0:
		return []string{"none: the whole domain is one leaf"}
	}
	for _, i := range p.Bounding {
		lines = append(lines, f.book.Side(p.Steps[i].Rule, p.Steps[i].Then))
	}
	return lines
}

func (f evalText) end(_ int, stopped error) {
	if stopped == nil && hasRegions(f.src) {
		fmt.Fprintf(f.in.stdout, "\n%s\n", describe.Precision(f.src.Tree()))
	}
}

type evalJSON struct{ evalFormat }

type evalPointJSON struct {
	Inputs            []float64        `json:"inputs"`
	Outputs           []*float64       `json:"outputs,omitempty"`
	Action            *int             `json:"action,omitempty"`
	Inside            bool             `json:"inside"`
	Rules             []evalStepJSON   `json:"rules,omitzero"`
	Formula           *evalFormulaJSON `json:"formula,omitempty"`
	Scores            []*float64       `json:"scores,omitempty"`
	Nearest           *evalNearestJSON `json:"nearest,omitempty"`
	*describe.Summary                  // of a simplified tree's leaf
}

type evalRuleJSON struct {
	W    []float64 `json:"w"`
	B    float64   `json:"b"`
	Then bool      `json:"then"`
	Text string    `json:"text"`
}

type evalStepJSON struct {
	evalRuleJSON
	Bounding bool `json:"bounding"`
}

type evalFormulaJSON struct {
	W    [][]*float64 `json:"w"`
	B    []*float64   `json:"b"`
	Text []string     `json:"text"`
}

func (f evalJSON) begin() error {
	spec := f.src.Spec()
	if err := f.in.beginJSON(struct {
		Inputs  []string `json:"inputs"`
		Outputs []string `json:"outputs"`
		Actions []string `json:"actions,omitempty"`
		Domain  string   `json:"domain"`
	}{notation.InputNames(spec), notation.OutputNames(spec), spec.Actions, spec.Text}); err != nil {
		return err
	}
	_, err := f.in.stdout.WriteString(`,"points":[`)
	return err
}

func (f evalJSON) share(s *evalShare, before int) error {
	for k := range s.answers {
		if err := f.point(s.point(k), before+k); err != nil {
			return err
		}
	}
	return nil
}

func (f evalJSON) point(p *evalPoint, index int) error {
	object := evalPointJSON{Inputs: p.values, Outputs: finiteOrNull(p.Outputs), Inside: p.Inside}
	object.Scores, object.Nearest = finiteOrNull(p.scores), newEvalNearestJSON(p.nearest)
	if p.Action >= 0 {
		object.Action = &p.Action
	}
	if f.explain && hasRegions(f.src) && (p.Inside || isSimplified(f.src)) {
		object.Rules = []evalStepJSON{}
	}
	if f.explain && p.Inside && isSimplified(f.src) {
		object.Summary = describe.SummarizeLeaf(p.Fidelity)
	}
	n := len(p.values)
	for i, step := range p.Steps {
		rule := evalRuleJSON{step.Rule[:n], step.Rule[n], step.Then, f.book.Side(step.Rule, step.Then)}
		object.Rules = append(object.Rules, evalStepJSON{rule, slices.Contains(p.Bounding, i)})
	}
	if p.Formula != nil {
		object.Formula = &evalFormulaJSON{Text: f.book.Formula(p.Formula)}
		for _, form := range p.Formula {
			entries := finiteOrNull(form)
			object.Formula.W, object.Formula.B = append(object.Formula.W, entries[:n]), append(object.Formula.B, entries[n])
		}
	}
	members, err := jsonMembers(object)
	if err != nil {
		return err
	}
	if index > 0 {
		f.in.stdout.WriteByte(',')
	}
	_, err = fmt.Fprintf(f.in.stdout, "\n{%s}", members)
	return err
}

func (f evalJSON) end(outside int, stopped error) {
	tail := map[string]any{"outside": outside}
	if stopped != nil {
		tail["error"] = f.in.describeStop(stopped)
	}
	members, _ := jsonMembers(tail) // a number and a string always encode
	fmt.Fprintf(f.in.stdout, "\n],%s}\n", members)
}

// finiteOrNull makes values that overflowed encode as null.
func finiteOrNull(values []float64) []*float64 {
	entries := make([]*float64, len(values))
	for i := range values {
		if math.Abs(values[i]) <= math.MaxFloat64 {
			entries[i] = &values[i]
		}
	}
	return entries
}
