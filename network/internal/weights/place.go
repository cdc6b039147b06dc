package weights

import (
	"fmt"
	"slices"
	"strings"
)

// placeActivations returns the items that compute something, with the assumed
// activation between each two dense layers that leave room for one.
func (r *reader) placeActivations(items []item) ([]item, error) {
	var placed []item
	last := -1 // the latest dense layer
	for i, it := range items {
		if it.kind != dense {
			continue
		}
		between := items[last+1 : i]
		if last >= 0 {
			var err error
			if between, err = r.fillGap(items[last], between, it); err != nil {
				return nil, err
			}
		} else if hasKind(between, slot) {
			r.assume("what runs before %s has no weights, and was taken to leave the inputs as they are", it.node.label())
		}
		placed, last = append(append(placed, between...), it), i
	}
	if last < 0 {
		return nil, errNoLayers
	}
	r.noteEnding(items[last:])
	placed = append(placed, items[last+1:]...)
	return slices.DeleteFunc(placed, func(it item) bool { return it.kind == slot || it.kind == seam }), nil
}

// noteEnding says what was assumed of the steps from the last dense layer on.
func (r *reader) noteEnding(ending []item) {
	last := ending[0].node
	if outputs := ending[0].out; mayBeDistribution(outputs) {
		r.assume("the %d outputs of %s are scores or values, not the atoms or quantiles of a distributional head", outputs, last.label())
	}
	isWholeFile := r.prefix == r.root && len(r.options.Layers) == 0
	switch {
	case r.options.Final != "" || hasKind(ending, squash):
	case hasKind(ending, slot):
		r.assume("a module without weights follows %s and was left out; if it is a Tanh, Sigmoid or Softmax, pass --final", last.label())
	case hasKind(ending, seam) || !isWholeFile:
		r.assume("no tanh or other function follows the last layer; --final names one")
	}
}

// mayBeDistribution reports whether so many outputs are a usual number of atoms or
// quantiles for each of some actions.
func mayBeDistribution(outputs int) bool {
	return outputs == 51 || slices.ContainsFunc([]int{11, 21, 25, 31, 32, 41, 51, 101}, func(atoms int) bool {
		return outputs > atoms && outputs%atoms == 0
	})
}

// fillGap returns the items between two dense layers, with their activation.
func (r *reader) fillGap(before item, between []item, after item) ([]item, error) {
	if countNorms(between) > 1 && before.node.Module == nil && len(r.options.Layers) == 0 {
		return nil, ambiguous("it is unclear where the %s layers between %s and %s run", normName(between), before.node.label(), after.node.label())
	}
	r.noteCrowdedGap(before, between, after)
	if hasKind(between, known, squash) {
		return between, nil
	}
	room := slot
	if !hasKind(between, slot) {
		room = seam
	}
	first, last := -1, -1
	for i, it := range between {
		if it.kind == room {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		if before.node.Module == nil || r.spelledOut {
			r.assume("no activation runs between %s and %s, as nothing stands between them", before.node.label(), after.node.label())
		}
		return between, nil
	}
	closed := before.closed || slices.ContainsFunc(between, func(it item) bool { return it.closed })
	open := slices.ContainsFunc(between, func(it item) bool { return it.open })
	aroundNorm := hasKind(between[first:last], norm, layerNorm)
	switch {
	case room == seam && closed:
		return nil, r.errUnclearActivation("the Sequential around %s ends without an activation, and the file does not say whether one runs before %s", before, after)
	case room == seam && open && isNumber(after.node.name) && len(r.options.Layers) == 0:
		return nil, r.errUnclearActivation("one Sequential ends with %s and another starts with %s, and the file does not say whether an activation runs between them", before, after)
	case room == seam && r.hasPReLU:
		return nil, r.errUnclearActivation("the network has a PReLU, and the file does not say whether it also runs between %s and %s", before, after)
	case aroundNorm && (room == slot || definesModuleBeforeNorm(before, between, after)):
		return nil, r.errUnclearActivation("between %s and %s, the activation may run before or after the "+normName(between), before, after)
	case aroundNorm:
		r.assume("a normalisation runs before the activation; if not, name relu where it runs in --layers")
	}
	if room == seam && (isNumber(before.node.name) || isNumber(after.node.name)) && before.node.parent != after.node.parent {
		r.assume("the activation runs between %s and %s; if not, list identity there in --layers", before.node.label(), after.node.label())
	}
	return slices.Insert(slices.Clone(between), last, item{kind: assumed}), nil
}

// noteCrowdedGap says where more modules without weights stand than the one activation explains.
func (r *reader) noteCrowdedGap(before item, between []item, after item) {
	unexplained := -1
	for _, it := range between {
		if unexplained += it.skipped; it.kind == known {
			unexplained++
		}
	}
	if unexplained > 0 {
		r.assume("of the modules without weights between %s and %s, one is the activation and the rest change nothing, as Dropout does; "+
			"a LayerNorm or a second activation would leave the same trace", before.node.label(), after.node.label())
	}
}

// definesModuleBeforeNorm reports whether two layers and their normalisation were
// defined in running order, with a module without weights before the normalisation.
func definesModuleBeforeNorm(before item, between []item, after item) bool {
	return slices.ContainsFunc(between, func(it item) bool {
		return it.isNorm() && it.node.Turn < after.node.Turn && slices.ContainsFunc(it.node.parent.Children(), func(n *Node) bool {
			return !n.hasLayers && before.node.Turn < n.Turn && n.Turn < it.node.Turn && !mentions(n.name, "drop dropout")
		})
	})
}

func (it item) isNorm() bool { return it.kind == norm || it.kind == layerNorm }

func normName(items []item) string {
	if hasKind(items, norm) {
		return "BatchNorm"
	}
	return "normalisation"
}

func countNorms(items []item) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(it item) bool { return !it.isNorm() }))
}

func (r *reader) errUnclearActivation(format string, before, after item) error {
	return fmt.Errorf("%s. List the layers with the word relu wherever it runs, or identity where nothing does, as in --layers %s",
		fmt.Sprintf(format, before.node.label(), after.node.label()), r.example)
}

// exampleLayers returns a value for --layers that spells out the items.
func (r *reader) exampleLayers(items []item) string {
	var names []string
	for _, it := range items {
		if it.kind == dense && names != nil {
			names = append(names, "relu")
		}
		if it.kind == dense || it.isNorm() {
			names = append(names, r.relative(it.node))
		}
	}
	return strings.Join(names, ",")
}
