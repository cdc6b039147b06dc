package sketch

import "math/bits"

// A table knows, for the walls of one window, which sides of each of its planes
// they reach. It remembers every cut, so trying another plan is mostly work on
// bits. Its plans number the planes from 0.
type table struct {
	*search
	rules  []int // by plane
	planes map[int]int
	words  int
	pieces []*piece // the walls, uncut
	held   int      // words in the remembered cuts
	stack  []*piece
	masks  []mask
	spare  *Node // unused nodes, linked by Then
}

// A piece is a wall or a part of one.
type piece struct {
	*wall
	plane int
	masks []mask
	cuts  []halves
}

// A mask tells of 64 planes whether a piece, or any of a set, reaches above them,
// reaches below them, and belongs to them.
type mask struct{ up, down, own uint64 }

type halves struct {
	plane        int
	above, below *piece
}

func (s *search) newTable(walls []*wall, plan *Node) (*table, *Node) {
	t := &table{search: s, planes: map[int]int{}}
	plan = renumber(plan, t.plane)
	for _, w := range walls {
		t.plane(w.rule)
		for _, rim := range w.rims {
			t.plane(rim)
		}
	}
	t.words = (len(t.rules) + 63) / 64
	open := make([]mask, t.words)
	for plane := range t.rules {
		open[plane/64].up |= 1 << (plane % 64)
		open[plane/64].down |= 1 << (plane % 64)
	}
	for _, w := range walls {
		t.pieces = append(t.pieces, t.newPiece(w, t.plane(w.rule), open))
	}
	return t, plan
}

// plane returns a rule's number in the table, and adds it if need be.
func (t *table) plane(rule int) int {
	plane, known := t.planes[rule]
	if !known {
		plane = len(t.rules)
		t.planes[rule], t.rules = plane, append(t.rules, rule)
	}
	return plane
}

func renumber(n *Node, number func(int) int) *Node {
	if n.IsLeaf() {
		return Blank
	}
	return NewRule(number(n.ID), renumber(n.Then, number), renumber(n.Else, number))
}

// newPiece looks only at the planes that cross what the piece is a part of.
func (t *table) newPiece(w *wall, plane int, whole []mask) *piece {
	p := &piece{wall: w, plane: plane, masks: make([]mask, t.words)}
	for word, m := range whole {
		open := m.up & m.down
		m = mask{up: m.up &^ open, down: m.down &^ open}
		for ; open != 0; open &= open - 1 {
			bit := bits.TrailingZeros64(open)
			sides := t.wallSides(w, t.rules[64*word+bit])
			m.up, m.down = m.up|uint64(sides&up)<<bit, m.down|uint64(sides>>1)<<bit
		}
		p.masks[word] = m
	}
	p.masks[plane/64].own = 1 << (plane % 64)
	t.work -= allocationWork
	return p
}

func sidesIn(masks []mask, plane int) sides {
	m := &masks[plane>>6]
	return sides(m.up>>(plane&63)&1 | m.down>>(plane&63)&1<<1)
}

func owns(masks []mask, plane int) bool { return masks[plane>>6].own>>(plane&63)&1 != 0 }

// half returns the part of a piece on one side of a plane that crosses it.
func (t *table) half(p *piece, plane int, side sides) *piece {
	i := 0
	for i < len(p.cuts) && p.cuts[i].plane != plane {
		i++
	}
	if i == len(p.cuts) {
		a, b := t.cutWall(p.wall, t.rules[plane])
		p.cuts = append(p.cuts, halves{plane, t.newPiece(a, p.plane, p.masks), t.newPiece(b, p.plane, p.masks)})
		t.held += a.words() + b.words() + 6*t.words
	}
	t.work -= int64(i)
	if side == up {
		return p.cuts[i].above
	}
	return p.cuts[i].below
}

// forget drops the remembered cuts once they are many.
func (t *table) forget() {
	if t.held > maxStored/2 {
		for _, p := range t.pieces {
			p.cuts = nil
		}
		t.held = 0
	}
}

// A mark is the height of a table's stacks, on which sets and summaries live.
type mark struct{ stack, masks int }

func (t *table) mark() mark { return mark{len(t.stack), len(t.masks)} }

func (t *table) release(m mark) { t.stack, t.masks = t.stack[:m.stack], t.masks[:m.masks] }

// side returns what a set has on one side of a plane.
func (t *table) side(set []*piece, plane int, side sides) []*piece {
	start := len(t.stack)
	for _, p := range set {
		switch sidesIn(p.masks, plane) {
		case side:
			t.stack = append(t.stack, p)
		case both:
			t.stack = append(t.stack, t.half(p, plane, side))
		}
	}
	t.work -= int64(5 * len(set))
	return t.stack[start:]
}

// without returns the pieces of a set that lie in none of the planes that masks own.
func (t *table) without(set []*piece, masks []mask) []*piece {
	start := len(t.stack)
	for _, p := range set {
		var within uint64
		for word, m := range p.masks {
			within |= masks[word].own &^ (m.up | m.down)
		}
		if within == 0 {
			t.stack = append(t.stack, p)
		}
	}
	t.work -= int64((3 + t.words) * len(set))
	return t.stack[start:]
}

// sum returns the union of a set's masks, and the number of planes that it owns.
func (t *table) sum(set []*piece) (masks []mask, owned int) {
	start := len(t.masks)
	for word := range t.words {
		var all mask
		for _, p := range set {
			m := &p.masks[word]
			all = mask{all.up | m.up, all.down | m.down, all.own | m.own}
		}
		t.masks, owned = append(t.masks, all), owned+bits.OnesCount64(all.own)
	}
	t.work -= int64(20 + 2*t.words*(len(set)+2))
	return t.masks[start:], owned
}

func (t *table) newRule(plane int, then, otherwise *Node) *Node {
	n := t.spare
	if n == nil {
		return NewRule(plane, then, otherwise)
	}
	t.spare, *n = n.Then, Node{plane, then.Leaves + otherwise.Leaves, then, otherwise}
	return n
}

// discard keeps the nodes of a plan for reuse.
func (t *table) discard(n *Node) {
	if n != nil && n != Blank {
		t.discard(n.Then)
		t.discard(n.Else)
		n.Then, t.spare = t.spare, n
		t.work -= 10
	}
}
