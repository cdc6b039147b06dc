package onnx

import (
	"slices"
	"strconv"
	"strings"
)

func (g *graph) outputNames() []string {
	names := make([]string, len(g.outputs))
	for i, output := range g.outputs {
		names[i] = output.name
	}
	return names
}

// chooseOutputs returns the names that --outputs means, or else the first
// output's. Exporters number the outputs that have no name, so a name outranks an index.
func (g *graph) chooseOutputs(wanted []string) (chosen []string) {
	names := g.outputNames()
	if len(wanted) == 0 {
		return names[:1]
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			index, err := strconv.Atoi(strings.TrimSpace(name))
			if err != nil || index < 0 || index >= len(names) {
				refuse("--outputs: %q is neither one of the graph's outputs, %.40q, nor an index from 0 to %d", name, names[:min(len(names), 20)], len(names)-1)
			}
			name = names[index]
		}
		chosen = append(chosen, name)
	}
	return chosen
}

// join returns the chosen outputs as one, sample by sample.
func (p *pass) join(batch int) *value {
	if len(p.parts) == 1 {
		return p.parts[0]
	}
	c := p.outputCall()
	var names []string
	var pieces []*value
	for _, part := range p.parts {
		c.history.follow(part)
		names = append(names, part.name)
	}
	for sample := range batch {
		for _, part := range p.parts {
			pieces = append(pieces, part.block(sample, part.count()/batch))
		}
	}
	y := c.joined(pieces...)
	y.name, y.history = strings.Join(names, ","), c.history
	return y
}

// outputCall stands for the work on the outputs, which no node of the file does.
func (p *pass) outputCall() *call {
	return p.newCall(&node{name: "--outputs", operatorName: operatorName{op: "Concat"}})
}

// leadingSize returns the size that all chosen outputs start with, or 1.
func (p *pass) leadingSize() int {
	first := p.parts[0]
	if slices.ContainsFunc(p.parts, func(part *value) bool { return part.rank() == 0 || part.shape[0] != first.shape[0] }) {
		return 1
	}
	return first.shape[0]
}
