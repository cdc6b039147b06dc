// Package draft writes a first invariant file, from what a model says of its inputs
// and from recorded points. An observation is not an invariant, so a range that rests
// on the points is marked, and every other finding is commented out.
package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"eqtree/internal/display"
	"eqtree/internal/points"
	"eqtree/invariants"
	"eqtree/network"
)

// A Subject is what a draft describes.
type Subject struct {
	Path   string
	Model  *network.Model
	Spec   *invariants.Spec // of the model alone
	Points *points.Table    // or nil
	// Headings are those of the inputs' columns, or nil.
	Headings []string
}

// A Draft is an invariant file, and what went into it.
type Draft struct {
	Text        string       `json:"text"`
	Inputs      []string     `json:"inputs"`
	Observed    []string     `json:"observed"`  // the inputs whose range rests on the points
	Unbounded   []string     `json:"unbounded"` // those whose range lacks an end
	Suggestions []Suggestion `json:"suggestions"`
}

// A Suggestion is a condition that holds, exactly, on every recorded point.
type Suggestion struct {
	Kind      string `json:"kind"`
	Condition string `json:"condition"`
	remark    string
}

// New drafts the file, and confirms that it parses.
func New(ctx context.Context, subject Subject) (*Draft, error) {
	inputs := subject.Spec.Variables[:subject.Spec.Inputs]
	names := newNames(inputs, subject.Headings)
	seen, err := observe(ctx, subject.Points, names.inputs)
	if err != nil {
		return nil, err
	}
	d := &Draft{Inputs: names.inputs, Observed: []string{}, Unbounded: []string{}, Suggestions: []Suggestion{}}
	ranges := make([]inputRange, len(inputs))
	for i, input := range inputs {
		if ranges[i] = rangeOf(input, seen.column(i)); ranges[i].observed {
			d.Observed = append(d.Observed, names.inputs[i])
		} else if ranges[i].lower == nil || ranges[i].upper == nil {
			d.Unbounded = append(d.Unbounded, names.inputs[i])
		}
	}
	var text strings.Builder
	introduce(&text, subject, d)
	declareInputs(&text, names, ranges)
	declareOutputs(&text, names, subject.Spec)
	if seen != nil {
		findings := seen.findings(ctx, inputs, names.claim("k"))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		d.suggest(&text, findings, len(subject.Points.Rows))
	}
	d.Text = text.String()
	net := subject.Model.Network
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset}
	if _, err := invariants.Parse(options, invariants.Source{Name: "the draft", Data: []byte(d.Text)}); err != nil {
		return nil, fmt.Errorf("no invariant file can hold this draft: %w", err)
	}
	return d, nil
}

func introduce(text *strings.Builder, subject Subject, d *Draft) {
	fmt.Fprintf(text, "# A draft of the invariants of %s, by `eqtree draft`.\n", display.Clean(subject.Path))
	text.WriteString("# What eqtree proves holds only on the domain stated here, so review every line.\n")
	text.WriteString("# Change the names as you like. `eqtree help invariants` shows what else you can say.\n")
	if len(d.Observed) > 0 {
		fmt.Fprintf(text, "# A range marked \"observed\" only covers the %s of %s, rounded outward. The plant may leave it.\n",
			display.Count(len(subject.Points.Rows), "point", "points"), display.Clean(subject.Points.Name))
	}
	if len(d.Unbounded) > 0 {
		text.WriteString("# Where you can, bound what is marked \"unbounded\", as in: input speed in [-1, 1]\n")
	}
	if why := subject.Model.NoDomain; why != "" {
		fmt.Fprintf(text, "# Note: %s.\n", display.Clean(why))
	}
	text.WriteString("\n")
}

// declareInputs gives each input a line, and a vector whose elements are alike only one.
func declareInputs(text *strings.Builder, names *names, ranges []inputRange) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, d := range names.declarations {
		var traits, remarks []string
		for i := d.first; i < d.first+d.size; i++ {
			trait := ranges[i].String()
			if label := names.labels[i]; label != "" {
				trait = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(label) + `" ` + trait
			}
			traits, remarks = append(traits, trait), append(remarks, ranges[i].remark)
		}
		switch alike := len(slices.Compact(slices.Clone(traits))) == 1 && len(slices.Compact(slices.Clone(remarks))) == 1; {
		case d.size == 1:
			fmt.Fprintf(table, "input %s %s\t# %s\n", d.name, traits[0], remarks[0])
		case alike:
			fmt.Fprintf(table, "input %s[%d] %s\t# %s\n", d.name, d.size, traits[0], remarks[0])
		default:
			start := fmt.Sprintf("input %s[%d]", d.name, d.size)
			for k, trait := range traits {
				if k < d.size-1 {
					trait += ","
				}
				fmt.Fprintf(table, "%s %s\t# %s: %s\n", start, trait, names.inputs[d.first+k], remarks[k])
				start = strings.Repeat(" ", len([]rune(start)))
			}
		}
	}
	table.Flush()
}

func declareOutputs(text *strings.Builder, names *names, spec *invariants.Spec) {
	const mostListed = 8
	list := make([]string, spec.Outputs)
	for k := range list {
		if list[k] = fmt.Sprint("y", k); spec.Actions != nil {
			list[k] = names.claim(fmt.Sprint("action_", k))
		}
	}
	switch {
	case spec.Actions != nil:
		fmt.Fprintf(text, "action %s\n", strings.Join(list, ", "))
	case len(list) > mostListed:
		fmt.Fprintf(text, "output %s[%d]\n", names.claim("y"), len(list))
	default:
		fmt.Fprintf(text, "output %s\n", strings.Join(list, ", "))
	}
}

func (d *Draft) suggest(text *strings.Builder, findings []finding, count int) {
	introduction := fmt.Sprintf("\n# Suggestions. Each holds on the %s recorded, but an observation is not an invariant:\n"+
		"# uncomment one only if the plant guarantees it.\n", display.Count(count, "point", "points"))
	for _, f := range findings {
		if len(f.suggestions) == 0 {
			continue
		}
		fmt.Fprintf(text, "%s\n# %s\n", introduction, f.title)
		introduction = ""
		for _, s := range f.suggestions {
			if text.WriteString("# assume " + s.Condition); s.remark != "" {
				text.WriteString("  # " + s.remark)
			}
			text.WriteString("\n")
		}
		d.Suggestions = append(d.Suggestions, f.suggestions...)
	}
}
