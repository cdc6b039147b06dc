package solver

import (
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/internal/pieces"
	"eqtree/lp"
)

// These limits trade searches against pieces. They affect speed only.
const (
	maxPieces  = 64 // per level
	firstCover = 48 // pieces to try for at the root
	// A branch tries to list all its pieces once its sibling has taken this many
	// searches, and spends a share of what that cost.
	coverAfter = 16
	coverShare = 4
)

// A level is what is known of the domain at one depth of the path.
type level struct {
	stamp     int64 // tells this visit to the depth from earlier ones
	searches  int64 // the region's count when the level was prepared
	prepared  bool
	known     pieces.Truths    // comparisons that have one value on the whole hull
	rest      *circuit.Residue // what is left of a carved domain on the hull
	hasPieces bool             // they are listed only when first needed
	pieces    []member
	complete  bool // the pieces cover the region, so no search is needed
	convex    bool // the hull lies inside the domain
	bound     bool // outputs are bound from here on
}

// A piece is a convex part of the domain, with a cell that follows the path when
// it is asked something.
type piece struct {
	cube   []linear.Row
	cell   *lp.Cell
	stamps []int64 // of the levels whose rows the cell has pushed
	missed int64   // the stamp of a level that it does not reach
	// rests holds for each of those levels, after the root, what a point of the cell must
	// still satisfy. It is nil if the whole piece lies in the domain.
	rests []*circuit.Residue
}

// rest returns what is left of the domain's formulas on a piece that is in sync, or nil.
func (p *piece) rest() *circuit.Residue {
	if p.rests == nil {
		return nil
	}
	return p.rests[len(p.stamps)]
}

type member struct {
	*piece
	implied int // leading rows of the cube that hold on the whole hull
}

func (r *Region) top() *level { return &r.levels[len(r.path)] }

// descend records a row. It must be called while the hull is still the parent's,
// or the parent is prepared.
func (r *Region) descend(row linear.Row) {
	switch {
	case r.inner != nil:
		r.inner.Push(row)
	case r.levels == nil:
	case r.convex() && !r.domain.space.RestDefers:
		r.skipped++
	default:
		r.addLevel(row)
	}
}

func (r *Region) addLevel(row linear.Row) {
	r.stamps++
	r.path, r.levels = append(r.path, row), slices.Grow(r.levels, 1)[:len(r.levels)+1]
	*r.top() = level{stamp: r.stamps, pieces: r.top().pieces[:0], rest: r.top().rest}
}

// convex prepares the current level, and reports whether the hull is the region.
func (r *Region) convex() bool {
	if r.levels == nil {
		return r.inner == nil
	}
	if l := r.top(); !l.prepared {
		r.prepare(l, &r.levels[len(r.path)-1])
	}
	return r.top().convex
}

func (r *Region) prepare(l, parent *level) {
	l.prepared, l.searches = true, r.searches
	l.complete, l.convex, l.bound, l.known = parent.complete, parent.convex, parent.bound, parent.known
	if !l.convex {
		r.settle()
	}
}

// pieces returns the known pieces that meet the path.
func (r *Region) pieces() []member {
	l, depth := r.top(), len(r.path)
	if l.hasPieces {
		return l.pieces
	}
	for !r.levels[depth].hasPieces {
		depth--
	}
	l.hasPieces, l.complete = true, r.levels[depth].complete
	for _, m := range r.levels[depth].pieces {
		if r.sync(m.piece) {
			l.pieces = append(l.pieces, m)
		}
	}
	if spent := r.searches - r.levels[len(r.path)-1].searches; !l.complete && spent >= coverAfter {
		r.cover(int(min(spent/coverShare, maxPieces)))
	}
	return l.pieces
}

// settle notices when the hull has shrunk to within the domain.
func (r *Region) settle() {
	l := r.top()
	if r.oracle != nil {
		r.updateTruths(l)
		return
	} else if r.domain.carved {
		r.narrow(l)
		return
	} else if r.domain.parts != nil {
		return
	}
	r.pieces()
	for i := 0; i < len(l.pieces) && !l.convex && !r.domain.space.HasGaps(); i++ {
		m := &l.pieces[i]
		for m.implied < len(m.cube) && !r.hull.Admits(m.cube[m.implied].Not()) {
			m.implied++
		}
		l.convex = m.implied == len(m.cube)
	}
}

// narrow drops from a level's formulas the comparisons that do not cross the hull.
func (r *Region) narrow(l *level) {
	from := r.carver.Rest
	if len(r.path) > 0 {
		from = r.levels[len(r.path)-1].rest
	}
	if l.rest == nil {
		l.rest = new(circuit.Residue)
	}
	r.carver.Narrow(l.rest, from, r.loose())
	l.convex = l.rest.Root == circuit.True
}

// adopt makes parts that are the whole domain the pieces of the root.
func (r *Region) adopt(parts []pieces.Part) {
	l := r.top()
	l.complete = true
	for i := 0; i < len(parts) && r.ctx.Err() == nil; i++ {
		p := r.newPiece(&pieces.Piece{Lower: parts[i].Lower, Upper: parts[i].Upper, Rows: parts[i].Rows})
		if p == nil {
			continue
		}
		if l.pieces = append(l.pieces, member{piece: p}); parts[i].Rest.Root != circuit.True {
			p.rests = []*circuit.Residue{parts[i].Rest}
		}
	}
}

func (r *Region) searcher() *pieces.Search {
	if r.search == nil {
		r.search = pieces.New(r.ctx, r.domain.space, r.Counters)
	}
	return r.search
}

// sync brings a piece's cell to the current path, and reports whether it meets it.
func (r *Region) sync(p *piece) bool {
	for depth := len(p.stamps); depth > len(r.path) || depth > 0 && p.stamps[depth-1] != r.levels[depth].stamp; depth-- {
		p.cell.Pop()
		p.stamps = p.stamps[:depth-1]
	}
	for depth := len(p.stamps); depth < len(r.path); depth++ {
		stamp := r.levels[depth+1].stamp
		if p.missed == stamp || !p.cell.PushRow(r.path[depth]) {
			p.missed = stamp
			return false
		}
		if p.stamps = append(p.stamps, stamp); p.rests != nil {
			if len(p.rests) == depth+1 {
				p.rests = append(p.rests, new(circuit.Residue))
			}
			r.carver.Narrow(p.rests[depth+1], p.rests[depth], p.cell)
		}
	}
	return p.rests == nil || p.rest().Root != circuit.False
}

// find searches for a piece on which the further rows hold, and remembers it.
func (r *Region) find(rows ...linear.Row) *piece {
	r.searches++
	found := r.searcher().Find(append(r.path, rows...))
	r.search.Forget(len(r.path))
	p := r.newPiece(found)
	for depth := len(r.path); depth >= 0 && p != nil; depth-- {
		l := &r.levels[depth]
		if l.bound != r.top().bound { // its rows end with the binding
			break
		}
		if l.hasPieces && len(l.pieces)*found.Weight() < maxPieces {
			l.pieces = append(l.pieces, member{piece: p})
		}
	}
	return p
}

// cover tries to list all pieces of the current level.
func (r *Region) cover(limit int) bool {
	l := r.top()
	found, complete := r.searcher().Cover(r.path, limit)
	if l.complete = complete; complete {
		l.pieces = l.pieces[:0]
		for _, f := range found {
			if p := r.newPiece(f); p != nil {
				l.pieces = append(l.pieces, member{piece: p})
			}
		}
	}
	return complete
}

func (r *Region) newPiece(found *pieces.Piece) *piece {
	if found == nil {
		return nil
	}
	cell := r.newCell(found.Lower, found.Upper, found.Rows)
	if cell == nil { // only after the context has ended
		return nil
	}
	return &piece{cube: found.Cube, cell: cell}
}
