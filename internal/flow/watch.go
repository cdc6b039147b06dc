package flow

import "eqtree/internal/interval"

// watch judges the claim between two steps, on a substep that begins at a share of the period.
// from and to enclose the ends of the window. It reports whether the piece is done with.
func (s *Stepper) watch(at, h float64, from, to interval.Interval) (over bool, outcome Outcome) {
	s.Judged = true
	local := func(times interval.Interval) interval.Interval { return times.TightPlus(interval.Point(-at)) }
	substep := interval.Interval{Upper: h}
	from, to = local(from), local(to)
	if !s.Claim.Eventually {
		outcome = s.throughout(substep.Meet(from.Hull(to)), s.halvings())
		return outcome != Fine, outcome
	}
	// A time counts if it surely is in the window, or if it is one of those around an end.
	for _, end := range []interval.Interval{from, to} {
		if end.Meet(substep) == end && end.Lower < 1-at && s.holdsOver(end, true) {
			return true, Fine
		}
	}
	inner := substep.Meet(interval.Interval{Lower: from.Upper, Upper: to.Lower})
	return inner.Lower < inner.Upper && s.sometime(inner, s.halvings()), Fine
}

// halvings returns how often a span of time may be halved. A single run can use far more than a wide set.
func (s *Stepper) halvings() int {
	if s.Strict {
		return 24
	}
	return 10
}

// holdsOver reports whether the condition surely has a truth at some times of the substep.
func (s *Stepper) holdsOver(times interval.Interval, want bool) bool {
	defer s.space.Free(s.space.Mark())
	defer s.space.Forget(s.space.Symbols())
	t := value{s.space.Choose(times), times}
	for k := range s.carried {
		s.enclosure[k] = s.stateOver(k, &t)
	}
	s.Work += int64(1 + len(s.carried)/4)
	s.load(s.looking, s.enclosure)
	for _, id := range s.Claim.Partial {
		s.looking.value(id)
	}
	return s.looking.surely(s.Claim.Condition, want) && !s.looking.undefined
}

func (s *Stepper) throughout(times interval.Interval, halvings int) Outcome {
	if s.holdsOver(times, true) {
		return Fine
	}
	middle := times.Middle()
	if halvings == 0 || times.Lower == times.Upper || !s.holdsOver(interval.Point(middle), true) {
		if s.looking.undefined {
			return Undefined
		}
		return s.looking.unless(false, s.Claim.Condition)
	}
	if outcome := s.throughout(interval.Interval{Lower: times.Lower, Upper: middle}, halvings-1); outcome != Fine {
		return outcome
	}
	return s.throughout(interval.Interval{Lower: middle, Upper: times.Upper}, halvings-1)
}

// sometime gives up on a span once the set's own width leaves the condition open in its middle.
func (s *Stepper) sometime(times interval.Interval, halvings int) bool {
	const always = 4 // halvings that are made even then
	middle := times.Middle()
	if s.holdsOver(times, false) || s.ctx.Err() != nil {
		return false
	} else if s.holdsOver(interval.Point(middle), true) {
		return true
	} else if s.looking.truth(s.Claim.Condition) == maybe {
		halvings = min(halvings, max(0, always-(s.halvings()-halvings)))
	}
	return halvings > 0 && (s.sometime(interval.Interval{Lower: times.Lower, Upper: middle}, halvings-1) || s.sometime(interval.Interval{Lower: middle, Upper: times.Upper}, halvings-1))
}
