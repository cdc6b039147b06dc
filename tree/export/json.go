package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/tree"
)

// JSON writes the tree as one object with a flat list of nodes in pre-order,
// their coefficients rounded to float64. It reads Metadata and Visits. If it must stop
// early, it still ends the object, with the member "error".
func JSON(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	p := &jsonPrinter{ctx: ctx, out: bufio.NewWriter(w), visits: cmp.Or(options.Visits, t.Visits()), simplified: t.Simplified() != nil}
	if err := p.head(t, options.Metadata); err != nil {
		return err
	}
	p.out.WriteString(`,"nodes":[`)
	stopped := p.nodes(t)
	p.out.WriteString("\n]")
	if stopped != nil {
		message, _ := json.Marshal(stopped.Error()) // a string always encodes
		fmt.Fprintf(p.out, `,"error":%s`, message)
	}
	p.out.WriteString("}\n")
	return cmp.Or(stopped, p.out.Flush())
}

type jsonPrinter struct {
	ctx        context.Context
	out        *bufio.Writer
	visits     *tree.Visits // or nil
	simplified bool
	written    int64 // nodes
}

// head opens the object, with all members but the nodes.
func (p *jsonPrinter) head(t *tree.Tree, metadata json.RawMessage) error {
	spec, counted := t.Spec(), 0
	if p.visits != nil {
		counted = p.visits.Points
	}
	var own, given bytes.Buffer
	encoder := json.NewEncoder(&own)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(struct {
		Inputs  []string `json:"inputs"`
		Outputs []string `json:"outputs"`
		Actions []string `json:"actions,omitempty"`
		Domain  string   `json:"domain"`
		describe.Ending
		Leaves int64 `json:"leaves"`
		Depth  int   `json:"depth"`
		*describe.Summary
		Recorded int `json:"recorded,omitempty"`
	}{notation.InputNames(spec), notation.OutputNames(spec), spec.Actions, spec.Text, describe.EndingOf(t, nil), t.Leaves(), t.Depth(), describe.Summarize(t), counted}); err != nil {
		return err
	}
	if len(metadata) > 0 && (json.Compact(&given, metadata) != nil || given.Bytes()[0] != '{') {
		return errors.New("the export's metadata is not a JSON object")
	}
	members := bytes.TrimSuffix(own.Bytes(), []byte("}\n"))
	if given.Len() > len("{}") {
		p.out.Write(bytes.TrimSuffix(given.Bytes(), []byte("}")))
		members[0] = ','
	}
	p.out.Write(members)
	return nil
}

func (p *jsonPrinter) nodes(t *tree.Tree) error {
	for at, err := range t.Walk(p.ctx) {
		var forms [][]float64
		if err == nil {
			forms, err = at.Forms(p.ctx)
		}
		switch {
		case err != nil:
		case at.IsLeaf():
			err = p.leaf(at, forms)
		default:
			err = p.rule(at, forms[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *jsonPrinter) rule(at *tree.Cursor, form []float64) error {
	then, _, err := at.Children()
	if err != nil {
		return err
	}
	leaves, err := then.Leaves(p.ctx)
	if err != nil {
		return err
	}
	line := appendNumbers(append(p.begin(), `{"w":`...), form[:len(form)-1])
	line = display.AppendFloat(append(line, `,"b":`...), form[len(form)-1])
	line = strconv.AppendInt(append(line, `,"then":`...), p.written+1, 10)
	return p.end(at, strconv.AppendInt(append(line, `,"else":`...), p.written+2*leaves, 10))
}

func (p *jsonPrinter) leaf(at *tree.Cursor, forms [][]float64) error {
	if forms == nil {
		return p.end(at, strconv.AppendInt(append(p.begin(), `{"action":`...), int64(at.Action()), 10))
	}
	if overflows(forms) {
		return fault.NoAnswer(fmt.Errorf("node %d has a coefficient above 1.8e308, which JSON's numbers cannot hold; --format smt2 keeps it exactly", p.written))
	}
	line, constants := append(p.begin(), `{"w":[`...), make([]float64, len(forms))
	for i, form := range forms {
		if i > 0 {
			line = append(line, ',')
		}
		line, constants[i] = appendNumbers(line, form[:len(form)-1]), form[len(form)-1]
	}
	return p.end(at, appendNumbers(append(line, `],"b":`...), constants))
}

// begin returns the start of the next node's line.
func (p *jsonPrinter) begin() []byte {
	if p.written == 0 {
		return append(p.out.AvailableBuffer(), '\n')
	}
	return append(p.out.AvailableBuffer(), ",\n"...)
}

func (p *jsonPrinter) end(at *tree.Cursor, line []byte) error {
	if p.simplified && at.IsLeaf() {
		claims, _ := json.Marshal(describe.SummarizeLeaf(at.Fidelity())) // its numbers are finite
		line = append(append(line, ','), bytes.Trim(claims, "{}")...)
	}
	if p.visits != nil {
		line = strconv.AppendInt(append(line, `,"visits":`...), int64(p.visits.At(at.Path())), 10)
	}
	p.written++
	_, err := p.out.Write(append(line, '}'))
	return err
}

func appendNumbers(out []byte, values []float64) []byte {
	out = append(out, '[')
	for i, v := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = display.AppendFloat(out, v)
	}
	return append(out, ']')
}
