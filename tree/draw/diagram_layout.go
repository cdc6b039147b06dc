package draw

// A layout places boxes tidily: each level in one band, each rule midway between
// its children, and sibling subtrees as close as their outlines allow. It speaks
// of "along" a path and "across" the levels' bands, and so serves both for trees
// that grow downward and for those that grow to the right.
type layout struct {
	size               func(*box) (along, across float64)
	levelGap, crossGap float64

	levels []float64        // how thick each band is
	spread map[*box]float64 // from a rule to each child, across
}

// A span is how far one level of a subtree reaches across, from its root.
type span struct{ low, high float64 }

// arrange returns the outline of a subtree, level by level.
func (l *layout) arrange(b *box, depth int) []span {
	along, across := l.size(b)
	if depth == len(l.levels) {
		l.levels = append(l.levels, 0)
	}
	l.levels[depth] = max(l.levels[depth], along)
	outline := []span{{-across / 2, across / 2}}
	if b.kind != ruleBox {
		return outline
	}
	first, second := l.arrange(b.then, depth+1), l.arrange(b.otherwise, depth+1)
	spread := 0.0
	for level := range min(len(first), len(second)) {
		spread = max(spread, (first[level].high-second[level].low+l.crossGap)/2)
	}
	l.spread[b] = spread
	for level := range max(len(first), len(second)) {
		switch {
		case level >= len(second):
			outline = append(outline, span{first[level].low - spread, first[level].high - spread})
		case level >= len(first):
			outline = append(outline, span{second[level].low + spread, second[level].high + spread})
		default:
			outline = append(outline, span{first[level].low - spread, second[level].high + spread})
		}
	}
	return outline
}

// run lays out a tree, and returns its length and its reach across.
func (l *layout) run(root *box) (length float64, reach span) {
	l.levels, l.spread = nil, map[*box]float64{}
	for _, level := range l.arrange(root, 0) {
		reach = span{min(reach.low, level.low), max(reach.high, level.high)}
	}
	for _, thickness := range l.levels {
		length += thickness + l.levelGap
	}
	return length - l.levelGap, reach
}
