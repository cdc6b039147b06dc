package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/points"
	"eqtree/invariants"
	"eqtree/verify"
)

// regionsJSON streams one object, with a line for each region.
type regionsJSON struct {
	*regionsRun
	book *notation.Book
}

type regionsEntry struct {
	Leaf    int64             `json:"leaf,omitempty"`
	Path    string            `json:"path"`
	Rules   []evalRuleJSON    `json:"rules"`
	Formula *evalFormulaJSON  `json:"formula,omitempty"`
	Action  *int              `json:"action,omitempty"`
	Ranges  [][2]regionsValue `json:"ranges,omitempty"`
	Point   []regionsValue    `json:"point"`
	Bounds  [][2]regionsValue `json:"bounds"`
	Inner   [][2]regionsValue `json:"inner"`
	Where   *regionsMatch     `json:"where,omitempty"`
	Visits  *int              `json:"visits,omitempty"`
	*describe.Summary
}

type regionsMatch struct {
	Holds   string         `json:"holds"`
	Example []regionsValue `json:"example,omitempty"`
}

// A regionsValue is a number, null for an infinite one, or a string with a
// fraction that has no decimal.
type regionsValue = any

func regionsValueOf(r *big.Rat) regionsValue {
	text := regionsNumber(r, "")
	switch {
	case text == "":
		return nil
	case strings.Contains(text, "/"):
		return text
	}
	return json.Number(text)
}

func regionsPoint(point []*big.Rat) (values []regionsValue) {
	for _, r := range point {
		values = append(values, regionsValueOf(r))
	}
	return values
}

func regionsPairs(intervals []verify.Interval) (pairs [][2]regionsValue) {
	for _, in := range intervals {
		pairs = append(pairs, [2]regionsValue{regionsValueOf(in.Low), regionsValueOf(in.High)})
	}
	return pairs
}

func regionsHolds(match *verify.Match) string {
	switch {
	case match.Throughout:
		return "throughout"
	case match.Example == nil:
		return "unknown"
	}
	return "somewhere"
}

func (p *regionsJSON) begin() error {
	spec := p.src.Spec()
	p.book = bookOf(p.src, 0)
	err := p.in.beginJSON(struct {
		Inputs  []string `json:"inputs"`
		Outputs []string `json:"outputs"`
		Actions []string `json:"actions,omitempty"`
		Domain  string   `json:"domain"`
		Where   string   `json:"where,omitempty"`
		describe.Ending
		Points *visitsJSON `json:"points,omitempty"`
	}{notation.InputNames(spec), notation.OutputNames(spec), spec.Actions, spec.Text, p.condition(), p.ending(), summarizeVisits(p.visits)})
	if err == nil {
		p.in.stdout.WriteString(`,"regions":[`)
	}
	return err
}

func (p *regionsJSON) region(number int64, r *verify.Region) error {
	entry := regionsEntry{
		Leaf: r.Leaf, Path: r.Path, Rules: make([]evalRuleJSON, len(r.Rules)),
		Ranges: regionsPairs(r.Ranges), Point: regionsPoint(r.Point), Bounds: regionsPairs(r.Bounds), Inner: regionsPairs(r.Inner),
	}
	for i, rule := range r.Rules {
		entry.Rules[i] = evalRuleJSON{W: rule.Form[:len(r.Point)], B: rule.Form[len(r.Point)], Then: rule.Then, Text: p.book.Side(rule.Form, rule.Then)}
	}
	if r.Action >= 0 {
		entry.Action = &r.Action
	} else {
		entry.Formula = &evalFormulaJSON{Text: p.book.Formula(r.Formula)}
	}
	for _, form := range r.Formula {
		values := finiteOrNull(form)
		entry.Formula.W, entry.Formula.B = append(entry.Formula.W, values[:len(r.Point)]), append(entry.Formula.B, values[len(r.Point)])
	}
	if r.Where != nil {
		entry.Where = &regionsMatch{regionsHolds(r.Where), regionsPoint(r.Where.Example)}
	}
	if p.visits != nil {
		entry.Visits = &r.Visits
	}
	if isSimplified(p.src) {
		entry.Summary = describe.SummarizeLeaf(r.Fidelity)
	}
	if number > 1 {
		return p.write(",\n{", entry, "}")
	}
	return p.write("\n{", entry, "}")
}

func (p *regionsJSON) unreachable(*verify.Region) {}

func (p *regionsJSON) end() error {
	tail := struct {
		Listed      int64         `json:"listed"`
		Leaves      int64         `json:"leaves,omitempty"`
		Unreachable []regionsSpan `json:"unreachable,omitzero"`
		Complete    bool          `json:"complete"`
		Error       string        `json:"error,omitempty"`
		Seconds     float64       `json:"seconds"`
	}{Listed: p.listed, Complete: !p.limited && p.stopped == nil, Seconds: time.Since(p.started).Seconds()}
	if t := p.src.Tree(); t != nil {
		if tail.Leaves = t.Leaves(); p.where == nil {
			tail.Unreachable = orEmpty(p.spans)
		}
	}
	if p.stopped != nil {
		tail.Error = p.in.describeStop(p.stopped)
	}
	return p.write("\n],", tail, "}\n")
}

func (p *regionsJSON) write(before string, object any, after string) error {
	members, err := jsonMembers(object)
	if err == nil {
		fmt.Fprintf(p.in.stdout, "%s%s%s", before, members, after)
	}
	return err
}

// regionsCSV writes a row for each region, and for each leaf that is unreachable.
type regionsCSV struct {
	*regionsRun
	book    *notation.Book
	out     *csv.Writer
	columns int
}

func (p *regionsCSV) begin() error {
	p.book, p.out = p.newBook(), csv.NewWriter(p.in.stdout)
	header := []string{"region", "path", "rules", "formula"}
	if p.src.Tree() != nil {
		header = []string{"leaf", "reachable", "path", "rules", "formula"}
	}
	if p.book.Actions != nil {
		header[len(header)-1] = "action"
	}
	add := func(names []string, suffixes ...string) {
		for _, name := range names {
			for _, suffix := range suffixes {
				header = append(header, points.Inert(name+suffix))
			}
		}
	}
	// An input keeps its name, so that eval finds the point, and a column of ours gives way.
	spec := p.src.Spec()
	inputs := notation.InputNames(spec)
	own := func(columns ...string) []string {
		for i, column := range columns {
			if slices.ContainsFunc(spec.Variables[:spec.Inputs], func(v invariants.Variable) bool { return v.Name == column || v.Label == column }) {
				columns[i] = "region." + column
			}
		}
		return columns
	}
	if p.visits != nil {
		header = append(header, "visits")
	}
	if isSimplified(p.src) {
		header = append(header, "bound", "seen")
	}
	header = own(header...)
	add(p.rangeNames(), ".min", ".max")
	add(inputs, "")
	add(inputs, ".min", ".max")
	add(inputs, ".inner_min", ".inner_max")
	if p.where != nil {
		header = append(header, own("where")...)
		add(inputs, ".example")
	}
	p.columns = len(header)
	p.write(header)
	return nil
}

func (p *regionsCSV) region(number int64, r *verify.Region) error {
	row := []string{strconv.FormatInt(number, 10)}
	if r.Leaf > 0 {
		row = []string{strconv.FormatInt(r.Leaf, 10), "1"}
	}
	row = append(row, r.Path, points.Inert(strings.Join(regionsRules(p.book, r), " and ")))
	if r.Action >= 0 {
		row = append(row, strconv.Itoa(r.Action))
	} else {
		row = append(row, points.Inert(strings.Join(p.book.Formula(r.Formula), "; ")))
	}
	if p.visits != nil {
		row = append(row, strconv.Itoa(r.Visits))
	}
	if isSimplified(p.src) {
		row = append(row, display.Float(r.Fidelity.Bound), display.Float(r.Fidelity.Seen))
	}
	row = slices.Concat(row, regionsEndCells(r.Ranges), regionsCells(r.Point), regionsEndCells(r.Bounds), regionsEndCells(r.Inner))
	if r.Where != nil {
		row = append(append(row, regionsHolds(r.Where)), regionsCells(r.Where.Example)...)
	}
	p.write(row)
	return nil
}

func (p *regionsCSV) unreachable(r *verify.Region) {
	for leaf := r.Leaf; leaf < r.Leaf+r.Unreachable && p.in.ctx.Err() == nil; leaf++ {
		p.write([]string{strconv.FormatInt(leaf, 10), "0", r.Path})
	}
}

func (p *regionsCSV) end() error { return nil }

// write pads a row. The writer shares stdout's buffer, whose error is reported at the end.
func (p *regionsCSV) write(row []string) {
	_ = p.out.Write(append(row, make([]string, p.columns-len(row))...))
}

func regionsCells(point []*big.Rat) (cells []string) {
	for _, r := range point {
		cells = append(cells, regionsNumber(r, ""))
	}
	return cells
}

func regionsEndCells(intervals []verify.Interval) (cells []string) {
	for _, in := range intervals {
		cells = append(cells, regionsNumber(in.Low, "-inf"), regionsNumber(in.High, "inf"))
	}
	return cells
}
