package regions

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
)

// A box lies within its walls.
type box struct {
	sides []Interval
	walls []wall
	// The least value of each wall's numerators on the box.
	slacks exact.Vector
}

// confirm returns the box with these finite sides, or nil if it crosses a wall.
func confirm(walls []wall, sides []Interval) *box {
	ends := make([]*big.Rat, 0, 2*len(sides))
	for _, side := range sides {
		ends = append(ends, side.Low, side.High)
	}
	b, whole, product := &box{sides: sides, walls: walls}, exact.NewVector(ends), new(big.Int)
	b.slacks = exact.Vector{Num: make([]big.Int, len(walls)), Den: whole.Den}
	for k, w := range walls {
		least := b.slacks.Num[k].Mul(&w.form.Num[len(sides)], whole.Den)
		for i := range sides {
			if c := &w.form.Num[i]; c.Sign() != 0 {
				least.Add(least, product.Mul(c, &whole.Num[2*i+(1-c.Sign())/2]))
			}
		}
		if least.Sign() < 0 || least.Sign() == 0 && w.strict {
			return nil
		}
	}
	return b
}

// grow moves each side out by a share of the room that it has. A nil share is all
// of it, and only that moves the side of an integer, or goes to infinity.
func (s *surveyor) grow(b *box, share *big.Rat) {
	for i := 0; i < len(b.sides) && s.ctx.Err() == nil; i++ {
		integer := s.spec.Variables[i].Integer
		for _, direction := range directions {
			end := b.sides[i].end(direction)
			room, strict := b.room(i, direction)
			switch {
			case share != nil && (room == nil || integer) || room != nil && room.Sign() == 0:
				continue
			case room == nil:
				*end = nil
				continue
			case share != nil:
				room.Mul(room, share)
			}
			wider := b.sides[i]
			limit := room.Add(*end, room)
			*wider.end(direction) = limit
			switch g := gridFor(wider.size(), s.Digits); {
			case integer:
				limit = grid(0).round(limit, -direction, strict)
			case strict:
				limit = g.round(limit, -direction, true)
			default:
				limit = g.shorten(limit, -direction)
			}
			if limit.Cmp(*end) == direction {
				b.move(i, direction, limit)
			}
		}
	}
}

// room returns the signed distance from a side to the nearest wall, or nil if none
// is in its way, and whether the side must stay short of that.
func (b *box) room(i, direction int) (room *big.Rat, strict bool) {
	var above, below, left, right, next big.Int // the distance is above/below/slacks.Den
	for k, w := range b.walls {
		if c := &w.form.Num[i]; c.Sign() == -direction {
			next.Abs(c)
			order := left.Mul(&b.slacks.Num[k], &below).Cmp(right.Mul(&above, &next))
			if below.Sign() == 0 || order < 0 || order == 0 && w.strict {
				above.Set(&b.slacks.Num[k])
				below.Set(&next)
				strict = w.strict
			}
		}
	}
	if below.Sign() == 0 {
		return nil, false
	}
	return new(big.Rat).SetFrac(above.Mul(&above, big.NewInt(int64(direction))), below.Mul(&below, b.slacks.Den)), strict
}

func (b *box) move(i, direction int, to *big.Rat) {
	end := b.sides[i].end(direction)
	distance := new(big.Rat).Sub(to, *end)
	var factor, steps, change big.Int
	factor.Quo(distance.Denom(), factor.GCD(nil, nil, distance.Denom(), b.slacks.Den))
	b.slacks.Den.Mul(b.slacks.Den, &factor)
	steps.Mul(distance.Num(), steps.Quo(b.slacks.Den, distance.Denom()))
	for k, w := range b.walls {
		slack := b.slacks.Num[k].Mul(&b.slacks.Num[k], &factor)
		if c := &w.form.Num[i]; c.Sign() == -direction {
			slack.Add(slack, change.Mul(c, &steps))
		}
	}
	*end = to
}

// larger orders boxes by their sides of any width, then by their infinite sides,
// and then by the volume of the rest.
func larger(a, b []Interval) bool {
	rank := func(sides []Interval) []float64 {
		var wide, infinite, logVolume float64
		for _, side := range sides {
			if side.Low == nil || side.High == nil {
				wide, infinite = wide+1, infinite+1
			} else if !side.isPoint() {
				width, _ := side.size().Float64()
				wide, logVolume = wide+1, logVolume+math.Log(width)
			}
		}
		return []float64{wide, infinite, logVolume}
	}
	return slices.Compare(rank(a), rank(b)) > 0
}
