package flow

import (
	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// Start returns a piece with the part of the start set in a box, or nil if there is none.
func (s *Stepper) Start(box []interval.Interval) *Piece {
	piece := NewPiece(0, box)
	piece.IsStart = true
	if s.Plant.Start.IsBox {
		return piece
	}
	s.deciding = false
	defer func() { s.deciding = true }()
	s.begin()
	s.space.Reset(piece.Set)
	states := make([]int, len(box))
	for i, side := range box {
		states[i] = i
		s.set(i, value{piece.Set.Forms[i], side})
	}
	s.set(s.Clock, ball(interval.Point(0)))
	if !s.assume(s.Plant.Start.Condition, true) {
		return nil
	} else if s.undefined { // somewhere outside the start set
		return piece
	}
	if piece.Set, piece.Ranges = s.narrowed(states); piece.Set == nil {
		return nil
	}
	return piece
}

// MayChoose reports whether a box may hold a choice that is allowed.
func (s *Stepper) MayChoose(box []interval.Interval) bool {
	if s.Choices.IsBox || s.Choices.OnStates() {
		return true
	}
	s.begin()
	s.space.Reset(zonotope.Box(make([]interval.Interval, len(s.States))))
	for i, side := range box {
		s.set(s.Choices.First+i, value{s.space.Choose(side), side})
	}
	return !s.surely(s.Choices.Condition, false)
}
